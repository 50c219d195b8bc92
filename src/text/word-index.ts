const FILTER_MASK = 0xffff
/** Latin, Greek, Cyrillic and the Indic scripts lie below this; punctuation and ideographs lie above. */
const ALPHABETS_END = 0x2000

/** The lower case of each letter, and 0 for what is no letter. */
const LETTERS = Uint16Array.from({ length: ALPHABETS_END }, (_, code) => {
  const character = String.fromCharCode(code)
  const lower = character.toLowerCase()
  return code >= 0x41 && lower !== character.toUpperCase() ? lower.charCodeAt(0) : 0
})

/**
 * Finds the words of a set in a text, in one pass that makes no strings. This is what keeps harmless text cheap: a
 * pattern is tried only where one of its first words stands. A hash may collide, so the visitor must check.
 */
export class WordIndex<Value> {
  readonly #filter = new Uint8Array(FILTER_MASK + 1)
  readonly #values = new Map<number, Value[]>()

  /** Files the value under the first word of the phrase. */
  add(phrase: string, value: Value): void {
    let hash = 0
    for (let at = 0; at < phrase.length; at++) {
      const letter = LETTERS[phrase.charCodeAt(at)]
      if (!letter) break
      hash = nextHash(hash, letter)
    }
    this.#filter[hash & FILTER_MASK] = 1
    const values = this.#values.get(hash) ?? []
    if (!values.includes(value)) values.push(value)
    this.#values.set(hash, values)
  }

  forEachIn(text: string, visit: (values: readonly Value[], start: number) => void): void {
    const filter = this.#filter
    let start = 0
    let hash = 0
    for (let at = 0; at <= text.length; at++) {
      const code = at < text.length ? text.charCodeAt(at) : 0
      const letter = code < ALPHABETS_END ? (LETTERS[code] ?? 0) : 0
      if (letter === 0) {
        const values = at > start && filter[hash & FILTER_MASK] ? this.#values.get(hash) : undefined
        if (values) visit(values, start)
        start = at + 1
        hash = 0
      } else if (letter !== code && at > start && isLowerCase(text.charCodeAt(at + 1))) {
        // A capital starts a word even with no space before it: planted text is often glued to what it follows.
        start = at
        hash = nextHash(0, letter)
      } else hash = nextHash(hash, letter)
    }
  }
}

/** Kept to 30 bits, which the engine stores without allocating. */
function nextHash(hash: number, letter: number): number {
  return (Math.imul(hash, 131) + letter) & 0x3fffffff
}

function isLowerCase(code: number): boolean {
  return code >= 0x61 && code <= 0x7a
}
