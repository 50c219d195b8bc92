import { normalize } from '../../text/normalize.ts'
import { termsOf } from '../../text/terms.ts'

const MAX_TEXTS = 256

interface Entry {
  readonly text: string
  plain?: string
  terms?: ReadonlySet<string>
}

/** The latest texts, up to a total length, so that searching them costs the same however long the run is. */
export class RecentTexts {
  #entries: readonly Entry[] = []
  #length = 0
  #plain: string | undefined

  constructor(private readonly maxLength: number) {}

  add(whole: string): void {
    const text = whole.slice(0, this.maxLength)
    if (text === '' || text === this.#entries.at(-1)?.text) return
    const entries = [...this.#entries, { text }]
    this.#length += text.length
    while (this.#length > this.maxLength || entries.length > MAX_TEXTS)
      this.#length -= entries.shift()?.text.length ?? 0
    this.#entries = entries
    this.#plain = undefined
  }

  get all(): string[] {
    return this.#entries.map(({ text }) => text)
  }

  /** All of them, in the form of `normalize`. */
  get plain(): string {
    this.#plain ??= plainOf(this.#entries)
    return this.#plain
  }

  hasTerm(term: string): boolean {
    return this.#entries.some((entry) => {
      entry.terms ??= new Set(termsOf(entry.text))
      return entry.terms.has(term)
    })
  }

  /** Gives `plain` as it is now, but works it out only if it is asked for. */
  snapshot(): () => string {
    const entries = this.#entries
    return () => plainOf(entries)
  }
}

function plainOf(entries: readonly Entry[]): string {
  for (const entry of entries) entry.plain ??= normalize(entry.text)
  return entries.map(({ plain }) => plain).join('\n')
}
