/** Words of up to this many letters are mostly one token. */
const SHORT_WORD = 5
const TOKENS_PER_FURTHER_LETTER = 0.4
const TOKENS_PER_DIGIT = 1 / 3
const TOKENS_PER_BLANK = 0.1
/** For what is denser than it looks, such as rare words. */
const MARGIN = 1.5

/**
 * A number that a text's tokens stay under, from its kinds of character, far quicker than counting. It is
 * about twice the count for prose. Only made-up words, one after another, come to more.
 */
export function tokenCeilingOf(text: string): number {
  let tokens = 0
  let letters = 0
  let digits = 0
  let ascii = 0
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at)
    if (code < 0x80) ascii++
    const isSmall = code >= 0x61 && code <= 0x7a
    const isCapital = code >= 0x41 && code <= 0x5a
    letters = isSmall ? letters + 1 : Number(isCapital)
    digits = code >= 0x30 && code <= 0x39 ? digits + 1 : 0
    if (letters > SHORT_WORD) tokens += TOKENS_PER_FURTHER_LETTER
    else if (digits > 0) tokens += TOKENS_PER_DIGIT + Number(digits === 1)
    else if (code === 0x20) tokens += TOKENS_PER_BLANK
    else if (letters <= 1 && code < 0x80) tokens++
  }
  // No text has more tokens than bytes, and in some scripts it has nearly as many.
  return Math.min(ascii, Math.ceil(MARGIN * tokens)) + Buffer.byteLength(text) - ascii
}
