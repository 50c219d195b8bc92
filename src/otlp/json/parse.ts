import { messageOf } from '../../support/errors.ts'
import { excerpt } from '../../support/text.ts'

// A quote that follows a word character can only close a string, and before a colon that string is a key.
// So this never matches inside a string.
const INEXACT_NUMBER = /"(?<=\w")\s*:\s*(-?\d{16,}|NaN|-?Infinity)(?=\s*[,}])/g

/**
 * `JSON.parse`, except that a member that a double might round (nanoseconds, 64-bit integers) arrives as a string.
 * So do the bare `NaN` and `Infinity` that Python writes.
 */
export function parseExactJson(text: string): unknown {
  try {
    return JSON.parse(text.replace(INEXACT_NUMBER, '":"$1"'))
  } catch {
    // Fails too, with a position in the text as it was given.
    return JSON.parse(text)
  }
}

/** Why and where `JSON.parse` failed, without the stretch of content that V8 quotes. */
export function describeSyntaxError(error: unknown): { cause: string; position: number | undefined } {
  const message = messageOf(error)
  const position = / at position (\d+)/.exec(message)?.[1]
  const cause = message.replace(/(?: in JSON)? at position \d+.*|, (?:\.\.\.)?".*|^".*/s, '')
  return { cause: excerpt(cause) || 'Unexpected text', position: position === undefined ? undefined : Number(position) }
}
