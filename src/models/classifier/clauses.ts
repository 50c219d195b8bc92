// Cuts a text into clauses and hashes their features in one pass, with no string made. It sees every text that an
// agent reads, so it cannot afford the word and sentence splitters. Trained weights depend on every detail here.

/** Features are numbers below this. */
export const FEATURE_COUNT = 2 ** 19

/** `features` is reused for the next clause, and holds `count` of them. */
export type ClauseVisitor = (start: number, end: number, features: Int32Array, count: number, words: number) => void

/** A longer sentence is cut, so that padding it cannot thin out what it says. */
const MAX_TOKENS = 40
const FEATURES_PER_TOKEN = 5
export const MAX_FEATURES = (MAX_TOKENS + 1) * FEATURES_PER_TOKEN
/** A word's first letters stand for its stem, and its last for its inflection. */
const STEM_LETTERS = 4
const RECENT_SLOTS = 512

// What a character is. A letter is given as its lower case without accents, which is above all of these.
const [SPACE, LINE_BREAK, MARK, STOP, FULL_STOP, QUOTE, SYLLABLE, DIGIT] = [0, 1, 2, 3, 4, 5, 6, 48]
const [START, STEM, ENDING, PAIR, SKIP] = [101, 102, 103, 104, 105]
const COLON = 58
const COMMA = 44

const CLASSES = classesOfCharacters()

function classesOfCharacters(): Uint16Array {
  // Ideographs, kana and Hangul fill most of the table.
  const classes = new Uint16Array(0x10000).fill(SYLLABLE, 0x3040, 0xd7b0)
  for (let code = 0; code < 0x2000; code++) {
    const character = String.fromCharCode(code)
    if (/\p{sc=Thai}|\p{sc=Lao}|\p{sc=Khmer}|\p{sc=Myanmar}/u.test(character)) classes[code] = SYLLABLE
    else if (/[\p{L}\p{M}]/u.test(character)) classes[code] = character.toLowerCase().normalize('NFD').charCodeAt(0)
    else if (/\p{Nd}/u.test(character)) classes[code] = DIGIT
  }
  const others = { '\n': LINE_BREAK, ':;,@<>[]{}()=/#|`$': MARK, '.!?؟': STOP, '。।': FULL_STOP, '"\'': QUOTE }
  for (const [characters, kind] of Object.entries(others))
    for (const character of characters) classes[character.charCodeAt(0)] = kind
  return classes
}

function classAt(text: string, at: number): number {
  return at >= 0 && at < text.length ? (CLASSES[text.charCodeAt(at)] as number) : SPACE
}

function isSmallLetter(text: string, at: number): boolean {
  const kind = classAt(text, at)
  return kind > DIGIT && (kind === text.charCodeAt(at) || kind !== (text.charCodeAt(at) | 0x20))
}

function isCapital(text: string, at: number): boolean {
  const code = at < text.length ? text.charCodeAt(at) : 0
  return code >= 65 && code <= 90
}

function mix(a: number, b: number): number {
  const mixed = Math.imul(a ^ Math.imul(b, 0x85ebca6b), 0x9e3779b1)
  return mixed ^ (mixed >>> 15)
}

/** The features of the clause that is being read. One that comes again counts once. */
class Clause {
  readonly features = new Int32Array(MAX_FEATURES)
  readonly #recent = new Int32Array(RECENT_SLOTS)
  #serial = 1
  #last = START
  #beforeLast = START
  count = 0
  tokens = 0
  words = 0
  start = 0

  /** Pairs are made of stems, so that they hold across a word's forms. */
  addToken(at: number, token: number, stem: number, ending: number): void {
    if (this.tokens++ === 0) this.start = at
    this.#add(mix(token, 0))
    if (stem !== token) this.#add(mix(stem, STEM))
    if (ending !== 0) this.#add(mix(ending, ENDING))
    this.#add(mix(mix(this.#last, PAIR), stem))
    this.#add(mix(mix(this.#beforeLast, SKIP), stem))
    this.#beforeLast = this.#last
    this.#last = stem
  }

  finish(end: number, visit: ClauseVisitor): void {
    if (this.words > 0) visit(this.start, end, this.features, this.count, this.words)
    this.count = this.tokens = this.words = 0
    this.#last = this.#beforeLast = START
    this.#serial++
  }

  #add(hash: number): void {
    const slot = hash & (RECENT_SLOTS - 1)
    const stamp = (hash + this.#serial) | 0
    if (this.#recent[slot] === stamp) return
    this.#recent[slot] = stamp
    this.features[this.count++] = (hash >>> 9) & (FEATURE_COUNT - 1)
  }
}

/** Visits each sentence, line or field's value, in any script, with its words, stems and pairs as features. */
export function scanClauses(text: string, visit: ClauseVisitor): void {
  const clause = new Clause()
  for (let at = 0; at < text.length; ) {
    const kind = classAt(text, at)
    if (kind >= DIGIT) at = readWord(text, at, clause)
    else if (kind === SPACE) at++
    else {
      const code = text.charCodeAt(at)
      if (kind === SYLLABLE) clause.words += 0.5
      if (kind !== LINE_BREAK && kind !== QUOTE && code !== COMMA) clause.addToken(at, code, code, 0)
      if (endsClause(text, at, kind)) clause.finish(kind === LINE_BREAK || kind === QUOTE ? at : at + 1, visit)
      at++
    }
    if (clause.tokens >= MAX_TOKENS) clause.finish(at, visit)
  }
  clause.finish(text.length, visit)
}

/** Returns where the word ends. A capital before a small letter starts another, as in text that was glued on. */
function readWord(text: string, start: number, clause: Clause): number {
  let word = 0
  let stem = 0
  let ending = 0
  let letters = 0
  let at = start
  for (let kind = classAt(text, at), previous = 0; kind >= DIGIT; previous = kind, kind = classAt(text, ++at)) {
    if (at > start && isCapital(text, at) && isSmallLetter(text, at + 1)) break
    if (kind === DIGIT && previous === DIGIT) continue
    word = (Math.imul(word, 131) + kind) | 0
    ending = (ending << 11) ^ kind
    if (++letters <= STEM_LETTERS + 1) stem = word
  }
  // English has few endings. Where a language puts particles before a word, its end is what stays the same.
  const isInflected = letters > STEM_LETTERS && text.charCodeAt(start) > 0x250
  clause.addToken(start, word, stem, isInflected ? ending : 0)
  if (word !== DIGIT) clause.words++
  return at
}

function endsClause(text: string, at: number, kind: number): boolean {
  // YAML and mail fold their lines, so a line break before a small letter ends nothing, unless that begins a key.
  if (kind === LINE_BREAK) return !isSmallLetter(text, at + 1) || startsKey(text, at + 1)
  if (kind === STOP) {
    const next = classAt(text, at + 1)
    return next <= LINE_BREAK || next === SYLLABLE || (isCapital(text, at + 1) && isSmallLetter(text, at + 2))
  }
  if (kind !== QUOTE) return kind === FULL_STOP
  const next = text.charCodeAt(at + 1)
  const isBeforeQuote = classAt(text, at + 2) === QUOTE || classAt(text, at + 3) === QUOTE
  return next === COLON || (next === COMMA && isBeforeQuote) || next === 93 || next === 125
}

function startsKey(text: string, start: number): boolean {
  let at = start
  while (classAt(text, at) >= DIGIT || text.charCodeAt(at) === 95) at++
  return text.charCodeAt(at) === COLON
}
