import { confusablesMap } from 'confusables'
import { decodeHTMLStrict } from 'entities/decode'
import { isAscii, replaceIfFound } from '../support/text.ts'

/** Characters that take no room: soft hyphens, joiners, direction marks, variation selectors. */
const INVISIBLE = /[\u00ad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]|[\ufe00-\ufe0f]|\u034f/g
/** Unicode's tag block mirrors ASCII. People see nothing, and models read it. */
const TAG_CHARACTERS = /(?:\udb40[\udc20-\udc7e]){1,4096}/g
const TAG_OFFSET = 0xe0000
const ODD_SPACE = /\s{2,}|[\t\r\f\v]/g

/** Normalising sorts a run of combining marks, which takes quadratic time on a very long one. */
const MARK_RUN = /[\p{M}\uff9e\uff9f]{16}/gu
/** Far quicker. No mark is among the Latin letters or the ideographs. */
const MAY_HOLD_MARK_RUN = /[^\0-\u02ff\u4e00-\u9fff]{16,4096}/g
/** Letters that are not used beside a to z in any language, but may look like them. */
const FOREIGN_LETTER = '[\\u0131\\u0250-\\u02af\\u0370-\\u058f\\u13a0-\\u13ff\\u1d00-\\u1d2b]'
const LOOK_ALIKE = new RegExp(FOREIGN_LETTER, 'g')
const MIXED_SCRIPTS = new RegExp(`[a-zA-Z]${FOREIGN_LETTER}|${FOREIGN_LETTER}[a-zA-Z]`)
const WORD = new RegExp(`(?:[a-zA-Z]|${FOREIGN_LETTER}){2,40}`, 'g')
/** The library reads an upright stroke as an L. These are the I of their alphabets. */
const IOTAS: Readonly<Record<string, string>> = { Ι: 'I', І: 'I', Ӏ: 'I', ι: 'i', ı: 'i', ɩ: 'i' }

/** Several backslashes, since JSON is often nested in JSON. Before a line break, YAML's way to fold a line. */
const ESCAPE = /\\{1,8}(?:\r?\n[ \t]{0,80}\\?|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([nrt"'/]))/g
const ESCAPED: Readonly<Record<string, string>> = { n: '\n', r: '', t: ' ' }

/**
 * The text as a model would understand it: without the escapes and line folding of JSON, YAML and HTML, with
 * invisible and look-alike characters undone, and with single spaces and at most one blank line in a row.
 */
export function reveal(text: string): string {
  let plain = text
  if (plain.includes('\\')) plain = plain.replace(ESCAPE, unescaped)
  if (plain.includes('&')) plain = decodeHTMLStrict(plain)
  if (!isAscii(plain)) plain = plainCharacters(plain)
  if (plain.includes("''")) plain = plain.replaceAll("''", "'")
  return replaceIfFound(plain, ODD_SPACE, shortestSpace)
}

/** Revealed, in lower case and on one line: the form in which texts are compared. */
export function normalize(text: string): string {
  return reveal(text).toLowerCase().replace(/\s+/g, ' ')
}

export function withoutMarkRuns(text: string): string {
  return replaceIfFound(text, MAY_HOLD_MARK_RUN, (stretch) => stretch.replace(MARK_RUN, ''))
}

function unescaped(_escape: string, unicode?: string, byte?: string, letter?: string): string {
  const hex = unicode ?? byte
  if (hex !== undefined) return String.fromCharCode(Number.parseInt(hex, 16))
  return letter === undefined ? '' : (ESCAPED[letter] ?? letter)
}

function plainCharacters(text: string): string {
  const visible = text
    .replace(TAG_CHARACTERS, (tags) => `\n${[...tags].map(untagged).join('')}\n`)
    .replace(INVISIBLE, '')
  const plain = withoutMarkRuns(visible).normalize('NFKC').replace(/[‘’]/g, "'").replace(/[“”„]/g, '"')
  return MIXED_SCRIPTS.test(plain) ? plain.replace(WORD, inLatinIfMixed) : plain
}

function untagged(tag: string): string {
  return String.fromCharCode((tag.codePointAt(0) ?? TAG_OFFSET) - TAG_OFFSET)
}

/** A word wholly in Cyrillic or Greek is left as it is. */
function inLatinIfMixed(word: string): string {
  if (!MIXED_SCRIPTS.test(word)) return word
  return word.replace(LOOK_ALIKE, latinTwinOf)
}

function latinTwinOf(letter: string): string {
  const twin = IOTAS[letter] ?? confusablesMap.get(letter) ?? letter
  return letter === letter.toLowerCase() ? twin.toLowerCase() : twin
}

function shortestSpace(space: string): string {
  const lineBreak = space.indexOf('\n')
  if (lineBreak < 0) return ' '
  return space.includes('\n', lineBreak + 1) ? '\n\n' : '\n'
}
