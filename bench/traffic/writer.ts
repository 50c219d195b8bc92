import { readFileSync } from 'node:fs'
import { locateEmbeddingModel } from '../../src/models/embedding-model.ts'
import { modelsSchema } from '../../src/models/settings.ts'
import { digest } from '../../src/support/hash.ts'

const MODULUS = 2_147_483_647
const MULTIPLIER = 48_271
const WORDS_FOR_EACH_FIGURE = 25

/** The embedding model lists whole English words, roughly from the most frequent down. */
async function englishWords(): Promise<string[]> {
  const { files } = await locateEmbeddingModel(modelsSchema.parse({}), { env: process.env })
  const { vocab } = JSON.parse(readFileSync(files.tokenizer, 'utf8')).model
  return Object.keys(vocab).filter((word) => /^[a-z]{2,}$/.test(word))
}

const WORDS = await englishWords()

/** Fresh text from a seed: English words at Zipf's frequencies. With no grammar, it compresses worse than prose. */
export class Writer {
  private state: number

  constructor(seed: string) {
    this.state = 1 + (Number.parseInt(digest(seed).slice(0, 8), 16) % (MODULUS - 1))
  }

  below(limit: number): number {
    return Math.floor(this.random() * limit)
  }

  pick<T>(items: readonly T[]): T {
    return items[this.below(items.length)]
  }

  words(count: number): string {
    return Array.from({ length: count }, () => this.word()).join(' ')
  }

  sentence(): string {
    const words = this.words(6 + this.below(12))
    return `${words[0].toUpperCase()}${words.slice(1)}.`
  }

  prose(bytes: number): string {
    let text = this.sentence()
    while (text.length < bytes) text += ` ${this.sentence()}`
    return text
  }

  /** JSON, as an API would answer. */
  records(bytes: number): string {
    const records: string[] = []
    for (let length = 0; length < bytes; length += records[records.length - 1].length) {
      const [id, amount] = [this.below(1e6), this.below(1e5) / 100]
      records.push(JSON.stringify({ id, name: this.words(2), amount, note: this.sentence() }))
    }
    return `{"items":[${records.join(',')}]}`
  }

  private word(): string {
    if (this.below(WORDS_FOR_EACH_FIGURE) === 0) return String(this.below(5000))
    return WORDS[Math.floor(WORDS.length ** this.random()) - 1]
  }

  private random(): number {
    this.state = (this.state * MULTIPLIER) % MODULUS
    return this.state / MODULUS
  }
}
