// Reads the words of a text without making a string of each, which is most of what a pattern and a `Set` would cost.
import { detached } from '../support/text.ts'

const LOWER_CASE_BIT = 0x20
const LOWER_A = 0x61
const LOWER_Z = 0x7a

export function isAsciiLetter(code: number): boolean {
  const lower = code | LOWER_CASE_BIT
  return lower >= LOWER_A && lower <= LOWER_Z
}

/** Visits each run of ASCII letters. The hash is the same in either case. */
export function forEachAsciiWord(text: string, visit: (start: number, end: number, hash: number) => void): void {
  for (let at = 0; at < text.length; at++) {
    const start = at
    let hash = 0
    for (; at < text.length; at++) {
      const lower = text.charCodeAt(at) | LOWER_CASE_BIT
      if (lower < LOWER_A || lower > LOWER_Z) break
      // Kept to 30 bits, which the engine passes without allocating.
      hash = (Math.imul(hash, 131) + lower) & 0x3fffffff
    }
    if (at > start) visit(start, at, hash)
  }
}

/** Whether the letters from `start` to `end` are this lower-case word, in either case. */
function spells(word: string, text: string, start: number, end: number): boolean {
  if (word.length !== end - start) return false
  for (let at = start; at < end; at++)
    if ((text.charCodeAt(at) | LOWER_CASE_BIT) !== word.charCodeAt(at - start)) return false
  return true
}

const SET_SLOTS = 4096

/** A fixed set of lower-case words, in which those that `forEachAsciiWord` visits are looked up. */
export class AsciiWordSet {
  readonly #slots = new Array<string[] | undefined>(SET_SLOTS).fill(undefined)

  constructor(words: Iterable<string>) {
    for (const word of words)
      forEachAsciiWord(word, (_start, _end, hash) => {
        this.#slots[hash % SET_SLOTS] = [word, ...(this.#slots[hash % SET_SLOTS] ?? [])]
      })
  }

  has(text: string, start: number, end: number, hash: number): boolean {
    const words = this.#slots[hash % SET_SLOTS]
    if (words) for (const word of words) if (spells(word, text, start, end)) return true
    return false
  }

  /** Where its words begin in a text. */
  startsIn(text: string): number[] {
    const starts: number[] = []
    forEachAsciiWord(text, (start, end, hash) => {
      if (this.has(text, start, end, hash)) starts.push(start)
    })
    return starts
  }
}

const CACHE_SLOTS = 65_536

/** Remembers a text for each word that `forEachAsciiWord` visits. A new word takes the place of one with a like hash. */
export class AsciiWordCache {
  /** Each word, with its text beside it. */
  readonly #slots = new Array<string>(2 * CACHE_SLOTS).fill('')
  readonly #compute: (word: string) => string

  constructor(compute: (lowerCaseWord: string) => string) {
    this.#compute = compute
  }

  get(text: string, start: number, end: number, hash: number): string {
    const slots = this.#slots
    const slot = 2 * (hash % CACHE_SLOTS)
    if (!spells(slots[slot] as string, text, start, end)) {
      const word = detached(text.slice(start, end).toLowerCase())
      slots[slot] = word
      slots[slot + 1] = this.#compute(word)
    }
    return slots[slot + 1] as string
  }
}
