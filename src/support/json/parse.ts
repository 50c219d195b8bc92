import { createScanner } from 'jsonc-parser'
import { messageOf } from '../errors.ts'
import { excerpt } from '../text.ts'

/**
 * Quick tests that let most documents go straight to `JSON.parse`. They may match inside a string. Each begins with what
 * is rare, spelled out, so that V8 can skip through the text.
 */
const MAY_BE_INEXACT = [
  /\d\d\d\d\d\d\d\d\d{8}(?<=(?:^|[[:,])\s*-?\d{16})(?:\d|(?<=9\d{15}))/,
  /NaN(?<=(?:^|[[:,])\s*-?NaN)|Infinity(?<=(?:^|[[:,])\s*-?Infinity)/,
]
const LONG_INTEGER = /^([1-9]\d{15,})(?:\.0+)?$/

/** The digits of an integer that a double would round, or the name of a value that JSON has no number for. */
function inexactValueOf(token: string): string | undefined {
  if (token === 'NaN' || token === 'Infinity') return token
  const digits = LONG_INTEGER.exec(token)?.[1]
  return digits === undefined || Number.isSafeInteger(Number(digits)) ? undefined : digits
}

function quoteInexactValues(text: string): string {
  const scanner = createScanner(text, true)
  let quoted = ''
  let copied = 0
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const offset = scanner.getTokenOffset()
    if (text[offset] === '"') continue
    const unsigned = text[offset] === '-' ? offset + 1 : offset
    const value = inexactValueOf(text.slice(unsigned, scanner.getPosition()))
    if (value === undefined) continue
    const sign = text[unsigned - 1] === '-' ? '-' : ''
    quoted += `${text.slice(copied, unsigned - sign.length)}"${sign}${value}"`
    copied = scanner.getPosition()
  }
  return quoted + text.slice(copied)
}

/**
 * `JSON.parse`, except that an integer that a double might round (nanoseconds, 64-bit ids) arrives as a string,
 * wherever it stands. So do the bare `NaN` and `Infinity` that Python writes.
 */
export function parseExactJson(text: string): unknown {
  if (!MAY_BE_INEXACT.some((pattern) => pattern.test(text))) return JSON.parse(text)
  try {
    return JSON.parse(quoteInexactValues(text))
  } catch {
    // Fails too, with a position in the text as it was given.
    return JSON.parse(text)
  }
}

/** Where V8 gives no position, it quotes the text from this many characters before the fault. */
const QUOTED_CONTEXT = 10

function positionOf(message: string, text: string): number {
  if (message.startsWith('Unexpected end')) return text.length
  const stated = / JSON at position (\d+)(?: \(line \d+ column \d+\))?$/.exec(message)?.[1]
  if (stated !== undefined) return Number(stated)
  const quoted = /, \.\.\."(.*)"(?:\.\.\.)? is not valid JSON$/s.exec(message)?.[1]
  return quoted === undefined ? 0 : text.indexOf(quoted) + QUOTED_CONTEXT
}

/** Why and where `JSON.parse` failed on `text`, without the stretch of content that V8 quotes. */
export function describeSyntaxError(error: unknown, text: string): { cause: string; position: number } {
  const message = messageOf(error)
  const cause = message.replace(/(?: in JSON)? at position \d+.*|, (?:\.\.\.)?".*|^".*/s, '').replace(/\p{Cc}/gu, '?')
  return { cause: excerpt(cause) || 'Unexpected text', position: positionOf(message, text) }
}
