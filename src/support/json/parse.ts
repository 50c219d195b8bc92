import { messageOf } from '../errors.ts'
import { excerpt } from '../text.ts'

// A quote that follows a word character can only close a string, and before a colon that string is a key.
// So this never matches inside a string.
const INEXACT_NUMBER = /"(?<=\w")\s*:\s*(-?\d{16,}|NaN|-?Infinity)(?:\.0+)?(?=\s*[,}])/g
const MAY_BE_INEXACT = /\d{16}|NaN|Infinity/
const LONE_INEXACT_NUMBER = /^(?:-?\d{16,}|NaN|-?Infinity)$/

/**
 * `JSON.parse`, except that a member that a double might round (nanoseconds, 64-bit integers) arrives as a string.
 * So do the bare `NaN` and `Infinity` that Python writes.
 */
export function parseExactJson(text: string): unknown {
  if (!MAY_BE_INEXACT.test(text)) return JSON.parse(text)
  if (LONE_INEXACT_NUMBER.test(text)) return text
  try {
    return JSON.parse(text.replace(INEXACT_NUMBER, '":"$1"'))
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
