// Finds the bounds of JSON values without building them, and reads what a length limit has left of one.
import { parseJson } from './values.ts'

export const UNCLOSED = -1
const SPACE = 0x20
const COMMA = 0x2c
const COLON = 0x3a
const BACKSLASH = 0x5c
const LONGEST_ESCAPE = '\\u0000'.length
const STRUCTURE = /["[\]{}]/g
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

function stringEnd(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let backslashes = 0
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++
    if (backslashes % 2 === 0) return at + 1
  }
  return UNCLOSED
}

/** One past the value that begins at `start`, or UNCLOSED. */
export function valueEnd(text: string, start: number): number {
  const first = text[start]
  if (first === '"') return stringEnd(text, start)
  if (first !== '[' && first !== '{') return search(SCALAR_END, text, start + 1)
  let depth = 0
  let at = start
  while (at !== UNCLOSED) {
    const char = text[at]
    if (char !== '"') depth += char === '[' || char === '{' ? 1 : -1
    const next = char === '"' ? stringEnd(text, at) : at + 1
    if (depth === 0 || next === UNCLOSED) return next
    at = search(STRUCTURE, text, next)
  }
  return UNCLOSED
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
