import { isAscii } from '../support/text.ts'
import { AsciiWordSet, forEachAsciiWord, isAsciiLetter } from './word-scan.ts'
import { wordSet } from './words.ts'

/** `unknown`: too short to tell, or names, keywords or data with no grammar. */
export type Language = 'english' | 'other' | 'unknown'

const SAMPLE_LENGTH = 2000
const MAX_NON_LATIN_SHARE = 0.3
/** One ideograph or syllable says about as much as this many letters. */
const LETTERS_PER_IDEOGRAPH = 3
const MIN_FOREIGN_SIGNS = 2
/** Prose this long with next to none of the commonest English words is in a language that the list below lacks. */
const LONG_PROSE_WORDS = 20
const MIN_ENGLISH_SHARE = 0.04

// Words that are common in both English and another language (a, in, is, was, die, do, me, no, to) are in neither list.
const ENGLISH = wordSet(`the and that this these those with from have has had been were are you your they their there
  which what when where who why how would could should can not but about into than then its it she his our please
  does did for of be by or if any all my at`)
const FOREIGN = wordSet(`der das und ist nicht ein eine einen mit für auf dem den von zu sich sind wird wurde ich sie
  wie wir auch bei nach im aus oder bitte ihre le la les des une est et du dans pour que qui pas sur avec vous nous je
  ce cette sont au aux été quel quelle el los las una es por para con del se su como más pero está fue qué cuál y en de
  il di che della sono gli è nel alla os uma não em da dos você foi são um het een van niet zijn voor ik och att är
  det som på inte og er ikke jest nie się że na jak ve bir bu için ile yang dan untuk dengan ini itu tidak adalah ja
  ei että của và là không`)
const ASCII_ENGLISH = new AsciiWordSet(ENGLISH)
const ASCII_FOREIGN = new AsciiWordSet([...FOREIGN].filter(isAscii))

/** Of a text's words, without the pieces of addresses, paths and identifiers. */
export interface WordCounts {
  words: number
  english: number
  foreign: number
  lowerCase: number
}

/** A cheap guess from the script and the commonest words. It reads a long text's start, middle and end. */
export function languageOf(text: string): Language {
  const sample = sampleOf(text)
  const isPlain = isAscii(sample)
  if (!isPlain && isInOtherScript(sample)) return 'other'

  const { words, english, foreign, lowerCase } = isPlain ? countAsciiWords(sample) : countWords(sample)
  if (foreign > english && foreign >= MIN_FOREIGN_SIGNS) return 'other'
  if (english > 0 && english >= words * MIN_ENGLISH_SHARE) return 'english'
  const isLongProse = lowerCase >= LONG_PROSE_WORDS && !/[{}=|_]|:.*\n.*:/.test(sample.slice(0, SAMPLE_LENGTH / 4))
  return isLongProse ? 'other' : 'unknown'
}

/** Whether the default models, which are English, can judge this text: true unless it shows another language. */
export function isEnglish(text: string): boolean {
  return languageOf(text) !== 'other'
}

function isInOtherScript(sample: string): boolean {
  const count = (pattern: RegExp): number => sample.length - sample.replace(pattern, '').length
  const ideographs = count(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]+/gu)
  const letters = count(/\p{L}+/gu) + ideographs * (LETTERS_PER_IDEOGRAPH - 1)
  return letters - count(/\p{sc=Latin}+/gu) > letters * MAX_NON_LATIN_SHARE
}

function sampleOf(text: string): string {
  if (text.length <= SAMPLE_LENGTH) return text
  const part = Math.floor(SAMPLE_LENGTH / 3)
  const middle = Math.floor((text.length - part) / 2)
  return [text.slice(0, part), text.slice(middle, middle + part), text.slice(-part)].join(' ')
}

export function countWords(text: string): WordCounts {
  const counts = { words: 0, english: 0, foreign: 0, lowerCase: 0 }
  for (const token of text.split(/\s+/)) {
    const word = /^["'“„«¿¡(*]*(\p{L}+)(?:['’]\p{L}+)?["'”“»).,:;!?*]*$/u.exec(token)?.[1]
    if (word === undefined) continue
    const lower = word.toLowerCase()
    if (ENGLISH.has(lower)) counts.english++
    else if (isForeign(word, lower, counts.words)) counts.foreign++
    if (startsInLowerCase(word)) counts.lowerCase++
    counts.words++
  }
  return counts
}

/** What `countWords` finds in ASCII text, many times as fast. */
export function countAsciiWords(text: string): WordCounts {
  const counts = { words: 0, english: 0, foreign: 0, lowerCase: 0 }
  forEachAsciiWord(text, (start, end, hash) => {
    if (!standsAlone(text, start, end)) return
    const isLowerCase = text.charCodeAt(start) >= LOWER_A
    if (ASCII_ENGLISH.has(text, start, end, hash)) counts.english++
    else if ((isLowerCase || counts.words === 0) && ASCII_FOREIGN.has(text, start, end, hash)) counts.foreign++
    if (isLowerCase) counts.lowerCase++
    counts.words++
  })
  return counts
}

const LOWER_A = 0x61
const asciiTable = (pattern: RegExp) =>
  Uint8Array.from({ length: 128 }, (_, code) => +pattern.test(String.fromCharCode(code)))
const IS_SPACE = asciiTable(/\s/)
const IS_OPENER = asciiTable(/["'(*]/)
const IS_CLOSER = asciiTable(/["').,:;!?*]/)

function standsAlone(text: string, start: number, end: number): boolean {
  let before = start - 1
  while (before >= 0 && IS_OPENER[text.charCodeAt(before)]) before--
  if (before >= 0 && !IS_SPACE[text.charCodeAt(before)]) return false
  let after = end
  if (end + 1 < text.length && text[end] === "'" && isAsciiLetter(text.charCodeAt(end + 1)))
    for (after++; after < text.length && isAsciiLetter(text.charCodeAt(after)); ) after++
  while (after < text.length && IS_CLOSER[text.charCodeAt(after)]) after++
  return after === text.length || IS_SPACE[text.charCodeAt(after)] === 1
}

/** Capitals are passed over, since English text is full of foreign names: Los Angeles, São Paulo, La Scala. */
function isForeign(word: string, lower: string, index: number): boolean {
  if (FOREIGN.has(lower)) return index === 0 || startsInLowerCase(word)
  return !isAscii(word) && startsInLowerCase(word)
}

function startsInLowerCase(word: string): boolean {
  return /^\p{Ll}/u.test(word)
}
