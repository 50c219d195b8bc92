// Finds the bounds of JSON values without building them, and reads what a length limit has left of one.
import { parseJson } from './values.ts'

export const UNCLOSED = -1
const SPACE = 0x20
const COMMA = 0x2c
const COLON = 0x3a
const BACKSLASH = 0x5c
const LONGEST_ESCAPE = '\\u0000'.length
const STRUCTURE = /["[\]{}]/g
const VALUE_OPENER = /["[{,]/g
const SCALAR_END = /[\s,\]}]/g

function search(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from
  return pattern.test(text) ? pattern.lastIndex - 1 : UNCLOSED
}

/** Where the next key, value or closing bracket begins. */
export function nextToken(text: string, from: number): number {
  let at = from
  while (at < text.length && isSeparator(text.charCodeAt(at))) at++
  return at
}

function isSeparator(code: number): boolean {
  return code <= SPACE || code === COMMA || code === COLON
}

/** Whether an odd number of backslashes, none of them before `from`, leads up to `at`. */
function isEscaped(text: string, from: number, at: number): boolean {
  let start = at
  while (start > from && text.charCodeAt(start - 1) === BACKSLASH) start--
  return (at - start) % 2 === 1
}

/** One past the quote that closes the string that `from` lies in, or UNCLOSED. */
function closeString(text: string, from: number): number {
  for (let at = text.indexOf('"', from); at !== -1; at = text.indexOf('"', at + 1)) {
    if (!isEscaped(text, from, at)) return at + 1
  }
  return UNCLOSED
}

const stringEnd = (text: string, start: number): number => closeString(text, start + 1)

/** Looks for the end of one value, which may come in pieces. It checks nothing: the parser does that. */
export class ValueScanner {
  private state: 'start' | 'scalar' | 'structure' | 'string' | 'escape' = 'start'
  private depth = 0

  /** One past the value's end in this piece, or UNCLOSED. */
  scan(piece: string, from = 0): number {
    let at = from
    while (at < piece.length) {
      if (this.state === 'start') {
        this.state = '"[{'.includes(piece.charAt(at)) ? 'structure' : 'scalar'
        if (this.state === 'scalar') at++
      } else if (this.state === 'scalar') return search(SCALAR_END, piece, at)
      else if (this.state === 'escape') {
        this.state = 'string'
        at++
      } else if (this.state === 'string') {
        const end = closeString(piece, at)
        if (end === UNCLOSED && isEscaped(piece, at, piece.length)) this.state = 'escape'
        if (end === UNCLOSED || this.depth === 0) return end
        this.state = 'structure'
        at = end
      } else {
        at = search(STRUCTURE, piece, at)
        if (at === UNCLOSED) break
        const char = piece[at++]
        if (char === '"') this.state = 'string'
        else if (char === '[' || char === '{') this.depth++
        else if (--this.depth === 0) return at
      }
    }
    return UNCLOSED
  }
}

/** One past the value that begins at `start`, or UNCLOSED. */
export function valueEnd(text: string, start: number): number {
  return new ValueScanner().scan(text, start)
}

/** Opening brackets and commas outside strings: an upper bound on what parsing would allocate. */
export function countPunctuation(text: string): number {
  let count = 0
  for (let at = search(VALUE_OPENER, text, 0); at !== UNCLOSED; ) {
    if (text[at] !== '"') count++
    const next = text[at] === '"' ? stringEnd(text, at) : at + 1
    at = next === UNCLOSED ? next : search(VALUE_OPENER, text, next)
  }
  return count
}

/** Where the value begins of an object's first field that has one of these names. */
export function fieldStart(text: string, objectStart: number, names: readonly string[]): number | undefined {
  if (text[objectStart] !== '{') return undefined
  let at = nextToken(text, objectStart + 1)
  while (text[at] === '"') {
    const keyEnd = stringEnd(text, at)
    if (keyEnd === UNCLOSED) return undefined
    const start = nextToken(text, keyEnd)
    if (names.includes(text.slice(at + 1, keyEnd - 1))) return start
    const end = valueEnd(text, start)
    if (end === UNCLOSED) return undefined
    at = nextToken(text, end)
  }
  return undefined
}

/** One top-level field of a JSON object, leaving the others (a long history, say) unparsed. */
export function parseField(text: string | undefined, ...names: string[]): unknown {
  if (text === undefined) return undefined
  const start = fieldStart(text, nextToken(text, 0), names)
  const end = start === undefined ? UNCLOSED : valueEnd(text, start)
  return end === UNCLOSED ? undefined : parseJson(text.slice(start, end))
}

/** Whether the text begins as a JSON object or list and never closes it. */
export function isCutJson(text: string): boolean {
  return /^(?:\{\s*"|\[\s*["[{])/.test(text) && valueEnd(text, 0) === UNCLOSED
}

/** The value of a JSON text that was cut short, with as much of its last string as there is. */
export function parseCutJson(text: string): unknown {
  const closers: string[] = []
  let lastWhole = 0
  let isInString = false
  let at = search(STRUCTURE, text, 0)
  while (at !== UNCLOSED && !isInString) {
    const char = text[at]
    const next = char === '"' ? stringEnd(text, at) : at + 1
    if (char === '[' || char === '{') closers.push(char === '[' ? ']' : '}')
    else if (char !== '"') closers.pop()
    isInString = next === UNCLOSED
    if (isInString) break
    if (char !== '"' || isValue(text, at, closers.at(-1))) lastWhole = next
    at = search(STRUCTURE, text, next)
  }
  const closing = closers.reverse().join('')
  if (isInString) {
    const tail = text.slice(-LONGEST_ESCAPE)
    const withoutCutEscape = text.slice(0, -tail.length) + tail.replace(/\\+(?:u[0-9a-f]{0,3})?$/i, '')
    const value = parseJson(`${text}"${closing}`) ?? parseJson(`${withoutCutEscape}"${closing}`)
    if (value !== undefined) return value
  }
  return parseJson(text.slice(0, lastWhole) + closing)
}

/** Whether the string at `start` is a value rather than a key. */
function isValue(text: string, start: number, closer: string | undefined): boolean {
  let before = start - 1
  while (before > 0 && text.charAt(before).trim() === '') before--
  return closer === ']' || text[before] === ':'
}
