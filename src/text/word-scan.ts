import { getOrCreate } from '../support/maps.ts'
import { detached } from '../support/text.ts'

// Reads the words of a text without making a string of each, which is most of what a pattern and a `Set` would cost.

/** Latin, Greek, Cyrillic and the Indic scripts lie below this; punctuation and ideographs lie above. */
const ALPHABETS_END = 0x2000
/** The lower case of each letter that has one, and 0 for every other character. */
const LOWER_CASE = Uint16Array.from({ length: ALPHABETS_END }, (_, code) => {
  const character = String.fromCharCode(code)
  const lower = character.toLowerCase()
  return lower !== character.toUpperCase() ? lower.charCodeAt(0) : 0
})

function lowerCaseAt(text: string, at: number): number {
  const code = at < text.length ? text.charCodeAt(at) : 0
  return code < ALPHABETS_END ? (LOWER_CASE[code] as number) : 0
}

/**
 * Visits each run of letters, with a hash that is the same in either case. With `splitsAtCapitals`, a capital before
 * a small letter starts a word too, as in text that was glued to what it follows.
 */
export function scanWords(
  text: string,
  visit: (start: number, end: number, hash: number) => void,
  splitsAtCapitals = false,
): void {
  let start = 0
  let hash = 0
  for (let at = 0; at <= text.length; at++) {
    const letter = lowerCaseAt(text, at)
    if (letter === 0 || (splitsAtCapitals && letter !== text.charCodeAt(at) && isSmallLetter(text, at + 1))) {
      if (at > start) visit(start, at, hash)
      start = letter === 0 ? at + 1 : at
      hash = letter
    } else {
      // Kept to 30 bits, which V8 passes without allocating.
      hash = (Math.imul(hash, 131) + letter) & 0x3fffffff
    }
  }
}

function isSmallLetter(text: string, at: number): boolean {
  const letter = lowerCaseAt(text, at)
  return letter !== 0 && letter === text.charCodeAt(at)
}

const FILTER_MASK = 0xffff

/** Finds the words of a set in a text. A hash may collide, so whoever is shown a word must check it. */
export class WordIndex<Value> {
  readonly #filter = new Uint8Array(FILTER_MASK + 1)
  readonly #values = new Map<number, Value[]>()

  static of(words: Iterable<string>): WordIndex<string> {
    const index = new WordIndex<string>()
    for (const word of words) index.add(word, word)
    return index
  }

  /** Files the value under the first word of the phrase. */
  add(phrase: string, value: Value): void {
    scanWords(phrase, (start, _end, hash) => {
      if (start > 0) return
      this.#filter[hash & FILTER_MASK] = 1
      const values = getOrCreate(this.#values, hash, (): Value[] => [])
      if (!values.includes(value)) values.push(value)
    })
  }

  forEachIn(text: string, visit: (values: readonly Value[], start: number) => void): void {
    const filter = this.#filter
    const look = (start: number, _end: number, hash: number): void => {
      const values = filter[hash & FILTER_MASK] ? this.#values.get(hash) : undefined
      if (values) visit(values, start)
    }
    scanWords(text, look, true)
  }

  startsIn(text: string): number[] {
    const starts: number[] = []
    this.forEachIn(text, (_values, start) => starts.push(start))
    return starts
  }
}

const TABLE_SLOTS = 65_536

/** Remembers a text for each word that `scanWords` visits. A new word takes the place of one with a like hash. */
export class WordTable {
  /** Each word, with its text beside it. */
  readonly #slots = new Array<string>(2 * TABLE_SLOTS).fill('')
  readonly #compute: (word: string) => string

  constructor(compute: (lowerCaseWord: string) => string) {
    this.#compute = compute
  }

  get(text: string, start: number, end: number, hash: number): string {
    const slots = this.#slots
    const slot = 2 * (hash % TABLE_SLOTS)
    if (!spells(slots[slot] as string, text, start, end)) {
      const word = detached(text.slice(start, end).toLowerCase())
      slots[slot] = word
      slots[slot + 1] = this.#compute(word)
    }
    return slots[slot + 1] as string
  }
}

/** Whether the letters from `start` to `end` are this lower-case word, in either case. */
function spells(word: string, text: string, start: number, end: number): boolean {
  if (word.length !== end - start) return false
  for (let at = start; at < end; at++) if (lowerCaseAt(text, at) !== word.charCodeAt(at - start)) return false
  return true
}
