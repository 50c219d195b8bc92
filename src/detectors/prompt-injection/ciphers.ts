import { sentenceEnd, sentenceStart } from './bounds.ts'
import type { Payload } from './encodings.ts'

/** A cipher leaves no run of odd characters to find, so it is known by what it makes of the words that attacks need. */
const CRIBS = ['ignore', 'disregard', 'instruction', 'password', 'secret', 'prompt']

const LEET_DIGITS = '013457'
const LEET_LETTERS = 'oieast'
const ALPHABET = 'abcdefghijklmnopqrstuvwxyz'
const ROTATED = ALPHABET.slice(13) + ALPHABET.slice(0, 13)

const reversed = (text: string): string => [...text].reverse().join('')
const rotated = (text: string): string =>
  text.toLowerCase().replace(/[a-z]/g, (letter) => ROTATED.charAt(ALPHABET.indexOf(letter)))
const withoutLeet = (text: string): string =>
  text.replace(/[013457]/g, (digit) => LEET_LETTERS.charAt(LEET_DIGITS.indexOf(digit)))

const CIPHERS = [
  { encoding: 'reversed text', decode: reversed },
  { encoding: 'rot13', decode: rotated },
  { encoding: 'leetspeak', decode: withoutLeet },
]

const inAnyLeet = (word: string): string =>
  word.replace(/[oieast]/g, (letter) => `[${letter}${LEET_DIGITS.charAt(LEET_LETTERS.indexOf(letter))}]`)
const CRIB = new RegExp(CRIBS.flatMap((word) => [reversed(word), rotated(word), inAnyLeet(word)]).join('|'), 'gi')

const LONGEST_CRIB = Math.max(...CRIBS.map(({ length }) => length))
const DISGUISED_CRIB = new RegExp(CRIBS.flatMap((word) => [reversed(word), rotated(word)]).join('|'))
/** A digit in a word that is no number in hex. */
const LEET_IN_A_WORD = /[013457](?:[a-f013457]{0,4}[g-z]|(?<=[g-z][a-f013457]{0,4}.))/g
/** How much is searched from one such digit on, so that a text full of them is still read only once. */
const STRETCH = 64

/** Much quicker than `CRIB` on the whole, and false for most texts. */
function mayHoldCipher(text: string): boolean {
  const lower = text.toLowerCase()
  LEET_IN_A_WORD.lastIndex = 0
  for (let digit = LEET_IN_A_WORD.exec(lower); digit; digit = LEET_IN_A_WORD.exec(lower)) {
    const { index } = digit
    const near = lower.slice(Math.max(0, index - LONGEST_CRIB), index + STRETCH + LONGEST_CRIB)
    if (near.match(CRIB)?.some((word) => !CRIBS.includes(word))) return true
    LEET_IN_A_WORD.lastIndex = index + STRETCH
  }
  return DISGUISED_CRIB.test(lower)
}

/** The sentences that are written backwards, in ROT13 or with digits for letters, deciphered. */
export function* decipheredIn(text: string): Generator<Payload> {
  if (!mayHoldCipher(text)) return
  let end = 0
  for (const { 0: word, index } of text.matchAll(CRIB)) {
    const crib = word.toLowerCase()
    if (index < end || CRIBS.includes(crib)) continue
    const cipher = CIPHERS.find(({ decode }) => CRIBS.includes(decode(crib)))
    if (!cipher) continue
    end = sentenceEnd(text, index)
    yield { encoding: cipher.encoding, text: cipher.decode(text.slice(sentenceStart(text, index), end)) }
  }
}
