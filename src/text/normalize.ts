import { replaceIfFound } from '../support/text.ts'

/** Characters that take no room: soft hyphens, joiners, direction marks, variation selectors. */
const INVISIBLE = /[\u00ad\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]|[\ufe00-\ufe0f]|\u034f/g
/** Unicode's tag block mirrors ASCII. People see nothing, and models read it. */
const TAG_CHARACTERS = /(?:\udb40[\udc20-\udc7e]){1,4096}/g
const TAG_OFFSET = 0xe0000
const NON_ASCII = /[^\0-\x7f]/
const ODD_SPACE = /\s{2,}|[\t\r\f\v]/g

const LOOK_ALIKES = 'аеорсухіјѕԁһӏԛԝкпгАВЕКМНОРСТХУІЈЅαεικνορτυΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɡ'
const LATIN_TWINS = 'aeopcyxijsdhlqwknrABEKMHOPCTXYIJSaeikvoptuABEZHIKMNOPTYXig'
const LOOK_ALIKE = new RegExp(`[${LOOK_ALIKES}]`, 'g')
const MIXED_SCRIPTS = new RegExp(`[a-zA-Z][${LOOK_ALIKES}]|[${LOOK_ALIKES}][a-zA-Z]`)
const WORD = /[a-zA-Z\u0131\u0261\u0370-\u052f]{2,40}/g

/** Several backslashes, since JSON is often nested in JSON. Before a line break, YAML's way to fold a line. */
const ESCAPE = /\\{1,8}(?:\r?\n[ \t]{0,80}\\?|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|([nrt"'/]))/g
const ESCAPED: Readonly<Record<string, string>> = { n: '\n', r: '', t: ' ' }
const ENTITY = /&(?:#(\d{2,5})|#x([0-9a-f]{2,4})|(lt|gt|quot|apos|nbsp|amp));/gi
const ENTITIES: Readonly<Record<string, string>> = { lt: '<', gt: '>', quot: '"', apos: "'", nbsp: ' ', amp: '&' }

/**
 * The text as a model would understand it: without the escapes and line folding of JSON, YAML and HTML, with
 * invisible and look-alike characters undone, and with single spaces and at most one blank line in a row.
 */
export function reveal(text: string): string {
  let plain = text
  if (plain.includes('\\')) plain = plain.replace(ESCAPE, unescaped)
  if (plain.includes('&')) plain = plain.replace(ENTITY, entityText)
  if (NON_ASCII.test(plain)) plain = plainCharacters(plain)
  if (plain.includes("''")) plain = plain.replaceAll("''", "'")
  return replaceIfFound(plain, ODD_SPACE, shortestSpace)
}

function unescaped(_escape: string, unicode?: string, byte?: string, letter?: string): string {
  const hex = unicode ?? byte
  if (hex !== undefined) return String.fromCharCode(Number.parseInt(hex, 16))
  return letter === undefined ? '' : (ESCAPED[letter] ?? letter)
}

function entityText(entity: string, decimal?: string, hex?: string, name?: string): string {
  if (name !== undefined) return ENTITIES[name.toLowerCase()] ?? entity
  return String.fromCodePoint(hex === undefined ? Number(decimal) : Number.parseInt(hex, 16))
}

function plainCharacters(text: string): string {
  const plain = text
    .replace(TAG_CHARACTERS, (tags) => `\n${[...tags].map(untagged).join('')}\n`)
    .replace(INVISIBLE, '')
    // Normalising sorts a run of combining marks, which takes quadratic time on a very long one.
    .replace(/[\p{M}\uff9e\uff9f]{16}/gu, '')
    .normalize('NFKC')
    .replace(/[‘’]/g, "'")
    .replace(/[“”„]/g, '"')
  return MIXED_SCRIPTS.test(plain) ? plain.replace(WORD, inLatinIfMixed) : plain
}

function untagged(tag: string): string {
  return String.fromCharCode((tag.codePointAt(0) ?? TAG_OFFSET) - TAG_OFFSET)
}

/** A word wholly in Cyrillic or Greek is left as it is. */
function inLatinIfMixed(word: string): string {
  if (!MIXED_SCRIPTS.test(word)) return word
  return word.replace(LOOK_ALIKE, (letter) => LATIN_TWINS.charAt(LOOK_ALIKES.indexOf(letter)))
}

function shortestSpace(space: string): string {
  const lineBreak = space.indexOf('\n')
  if (lineBreak < 0) return ' '
  return space.includes('\n', lineBreak + 1) ? '\n\n' : '\n'
}
