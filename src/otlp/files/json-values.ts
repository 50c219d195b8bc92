// Finds and parses single JSON values at a cursor.
import { decodeText, EncodingError } from '../../support/decode-text.ts'
import { describeSyntaxError, parseExactJson } from '../../support/json/parse.ts'
import { UNCLOSED, ValueScanner } from '../../support/json/scan.ts'
import { isSpace } from '../json/syntax.ts'
import type { Cursor } from './cursor.ts'
import { CutOffError, FileError } from './errors.ts'

const SCAN_BYTES = 4096

/** As Latin-1, a byte is one character, so offsets carry over. No part of a UTF-8 character looks like punctuation. */
function scanBytes(scanner: ValueScanner, bytes: Buffer, from: number): number {
  for (let start = from; start < bytes.length; start += SCAN_BYTES) {
    const end = scanner.scan(bytes.toString('latin1', start, start + SCAN_BYTES))
    if (end !== UNCLOSED) return start + end
  }
  return UNCLOSED
}

export const placeOf = (cursor: Cursor): string => `line ${cursor.line}`

export const cutOff = (place: string): CutOffError => new CutOffError('the JSON is cut off before its end', place)

/** Moves to the next byte that is not white space, and gives it. Undefined at the end of the file. */
export async function skipSpace(cursor: Cursor): Promise<number | undefined> {
  while (await cursor.fill(1)) {
    let length = 0
    while (isSpace(cursor.bytes[length])) length++
    if (length > 0) cursor.consume(length)
    if (cursor.bytes.length > 0) return cursor.bytes[0]
  }
  return undefined
}

/** The length of the value at the cursor, or of the rest of the file if it never ends. Undefined past `maxBytes`. */
export async function measureValue(cursor: Cursor, maxBytes: number): Promise<number | undefined> {
  const scanner = new ValueScanner()
  for (let scanned = 0; ; ) {
    const length = scanBytes(scanner, cursor.bytes, scanned)
    if (length !== UNCLOSED) return length <= maxBytes ? length : undefined
    scanned = cursor.bytes.length
    if (scanned > maxBytes) return undefined
    await cursor.fill(Math.min(2 * scanned, maxBytes) + 1)
    if (cursor.bytes.length === scanned) return scanned
  }
}

/** Consumes the value at the cursor, whatever its size, and gives its bytes in pieces. */
export async function* copyValue(cursor: Cursor): AsyncGenerator<Buffer> {
  const place = placeOf(cursor)
  const scanner = new ValueScanner()
  while (await cursor.fill(1)) {
    const length = scanBytes(scanner, cursor.bytes, 0)
    if (length !== UNCLOSED) {
      yield cursor.consume(length)
      return
    }
    yield cursor.consume(cursor.bytes.length)
  }
  throw cutOff(place)
}

function syntaxError(error: unknown, text: string, firstLine: number, isAtEnd: boolean): FileError {
  const { cause, position } = describeSyntaxError(error, text)
  if (isAtEnd && position >= text.length) return cutOff(`line ${firstLine}`)
  let line = firstLine
  for (let at = text.indexOf('\n'); at >= 0 && at < position; at = text.indexOf('\n', at + 1)) line++
  const lineStart = text.lastIndexOf('\n', position - 1) + 1
  const begun = line === firstLine ? '' : `, in the value that begins on line ${firstLine}`
  const column = lineStart > 0 ? `, column ${position - lineStart + 1}` : ''
  const into = lineStart > 0 ? '' : `, ${position} characters into the value`
  return new FileError(`not valid JSON: ${cause}${into}${begun}`, `line ${line}${column}`)
}

/** Consumes and parses the `length` bytes that `measureValue` found. */
export function parseValue(cursor: Cursor, length: number): unknown {
  const { line } = cursor
  const bytes = cursor.consume(length)
  const isAtEnd = cursor.bytes.length === 0
  let text = ''
  try {
    text = decodeText(bytes.subarray(0, bytes.findLastIndex((byte) => !isSpace(byte)) + 1), isAtEnd)
    return parseExactJson(text)
  } catch (error) {
    if (error instanceof EncodingError) throw new FileError(error.message, `line ${line}`)
    throw syntaxError(error, text, line, isAtEnd)
  }
}
