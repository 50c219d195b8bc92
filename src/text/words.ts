import { replaceIfFound } from '../support/text.ts'
import { withoutMarkRuns } from './normalize.ts'

const TOKEN = /[\p{L}\p{N}][\p{L}\p{N}\p{M}]*(?:[._/'’-][\p{L}\p{N}][\p{L}\p{N}\p{M}]*)*/gu
/** In pieces, since the segmenter's time grows with the square of the length. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}ー]{1,100}/gu
/** The accents of Latin, Greek and Cyrillic. In other scripts, marks are vowels. */
const ACCENTS = /[\u0300-\u036f]/g
/** Anything but ASCII and the punctuation, arrows and symbols that English text is strewn with. */
const MAY_BE_LETTER =
  /[^\0-\xa9\xab-\xb1\xb4\xb6-\xb8\xbb\xbf\xd7\xf7\u2000-\u206f€\u2190-\u23ff\u2500-\u2775\u2794-\u27bf]/
const segmenter = new Intl.Segmenter('und', { granularity: 'word' })

/** Then a text's words can be read without Unicode's classes, which are many times slower. */
export function hasOnlyAsciiLetters(text: string): boolean {
  return !MAY_BE_LETTER.test(text)
}

/** Puts spaces between the words of the scripts that are written without them. */
function spaced(text: string): string {
  return replaceIfFound(
    text,
    UNSPACED,
    (run) => ` ${Array.from(segmenter.segment(run), ({ segment }) => segment).join(' ')} `,
  )
}

/** A text's words as they are written, with numbers, paths and identifiers whole: `Q3`, `don't`, `src/app.ts`. */
export function tokensOf(text: string): string[] {
  return (hasOnlyAsciiLetters(text) ? text : spaced(text)).match(TOKEN) ?? []
}

/** The runs of letters in a text, in lower case and without accents. */
export function wordsOf(text: string): string[] {
  if (hasOnlyAsciiLetters(text)) return text.toLowerCase().match(/[a-z]+/g) ?? []
  const plain = spaced(withoutMarkRuns(text)).normalize('NFKD').replace(ACCENTS, '').normalize('NFC')
  return plain.toLowerCase().match(/\p{L}[\p{L}\p{M}]*/gu) ?? []
}

/** The lower-case words of a field's or tool's name, however it is written: `startDate`, `start_date`, `val/loss`. */
export function nameWords(name: string): string[] {
  return (
    name
      .replace(/([a-z\d])([A-Z])/g, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  )
}

export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/))
}

export function hasWord(name: string, words: ReadonlySet<string>): boolean {
  return nameWords(name).some((word) => words.has(word))
}
