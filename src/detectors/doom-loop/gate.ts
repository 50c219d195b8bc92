import { staticEmbedding } from '../../models/static/embed.ts'
import { cosine } from '../../models/vectors.ts'
import type { Caches } from '../../support/caches.ts'
import type { Answer } from './answer.ts'
import type { DoomLoopOptions } from './options.ts'
import { isProse } from './prose.ts'
import { REWORDED_FACTOR } from './reworded-passage.ts'
import type { Wording } from './wording.ts'
import { overlapOf, wordingOf } from './wording.ts'

/** The static cosine from which a sentence may be a revisit. */
const MIN_REVISIT = 0.6
/** How far sentences that circle are more alike than their shared words explain. */
const MIN_CIRCLING = 0.33
/** A longer passage goes to the exact search, which is built for many sentences. */
const MAX_SENTENCES = 1000

interface Sentence {
  readonly text: string
  readonly vector: Float32Array
  wording?: Wording
}

/** Tells by static embeddings whether a passage may hold a reworded loop, and so is worth the embedding model's time. */
export class Gate {
  private readonly sentences: Sentence[] = []
  private inRow = 0
  private revisitsInRow = 0

  constructor(
    private readonly options: DoomLoopOptions,
    private readonly caches: Caches,
  ) {}

  /** Given the passage's answers in turn, until it says yes. */
  opensFor({ thoughts, isUnfinished, callsTools }: Answer): boolean {
    const { min_reworded_steps, recovered_repeats } = this.options
    const count = this.sentences.length + thoughts.filter(isProse).length
    // In an answer that was never finished, far weaker signs count.
    if (count >= (isUnfinished ? min_reworded_steps : MAX_SENTENCES)) return true
    // Reasoning that leads to a call has left any loop, which then matters only if it was long.
    const revisits = callsTools ? recovered_repeats * REWORDED_FACTOR : min_reworded_steps - 1
    if (callsTools && count < revisits) return false
    for (const thought of thoughts) {
      if (isProse(thought)) this.add(thought.text)
      else this.inRow = this.revisitsInRow = 0
      if (this.revisitsInRow >= revisits || (!callsTools && this.mayCircle())) return true
    }
    return false
  }

  private add(text: string): void {
    const vector = staticEmbedding(text, this.caches)
    const mayRevisit = this.sentences.findLast((earlier) => cosine(vector, earlier.vector) >= MIN_REVISIT)
    this.revisitsInRow = mayRevisit ? this.revisitsInRow + 1 : 0
    this.inRow++
    this.sentences.push({ text, vector })
  }

  /** By every second sentence, as `circling` compares them. */
  private mayCircle(): boolean {
    const length = this.options.min_reworded_steps
    if (this.inRow < length) return false
    const window = this.sentences.slice(-length)
    const wording = (sentence: Sentence): Wording => {
      sentence.wording ??= wordingOf(sentence.text, this.caches)
      return sentence.wording
    }
    if (2 * window.filter((sentence) => wording(sentence).figures !== '').length >= length) return false
    const excesses = window.flatMap((a, index) =>
      window
        .filter((_, other) => other > index && (other - index) % 2 === 0)
        .map((b) => cosine(a.vector, b.vector) - overlapOf(wording(a), wording(b))),
    )
    return excesses.reduce((sum, excess) => sum + excess) >= MIN_CIRCLING * excesses.length
  }
}
