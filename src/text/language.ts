import type * as EldModule from 'eld/extrasmall'
import { lazyPackage } from '../support/lazy-package.ts'
import { matchesOf } from '../support/text.ts'
import { isFunctionWord } from './terms.ts'
import { hasOnlyAsciiLetters } from './words.ts'

const SAMPLE_LENGTH = 2000
/** A word that stands alone, and is no piece of an address, a path, an identifier or a record. */
const LONE_WORD =
  /(?<=(?:^|\s)["'“„«¿¡(*]{0,3})\p{L}[\p{L}\p{M}]{0,39}(?:['’]\p{L}{1,12})?(?=["'”“»).,:;!?*]{0,4}(?:\s|$))/gu
const OTHER_SCRIPT = /[^\P{L}\p{sc=Latin}][\p{M}]*/gu
const IDEOGRAPH = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu
/** One ideograph or syllable says about as much as this many letters. */
const LETTERS_PER_IDEOGRAPH = 3
const MAX_OTHER_SCRIPT_SHARE = 0.3
const MIN_WORDS = 3
/** Keywords and jargon score almost as well in several languages, so another must lead English by this much. */
const MIN_LEAD = 0.15
const CLOSE_SCORE = 0.05
/** The library reads no more than this. */
const WORDS_READ = 60
/** Before a word in lower case, and so not in a name. The first group's are words in no other language. */
const ENGLISH_GRAMMAR =
  / (?:(the|and|that|with|this|from|you|your|it|its|his|they|their|were|which|what|not|been|can|would|should)|of|to|for|is|are|was|has|have)(?= [a-z])/g
/** English prose has twice this share of them. */
const MIN_GRAMMAR_SHARE = 1 / 12

const library = lazyPackage<typeof EldModule>('eld/extrasmall')

/**
 * The ISO 639-1 code of a text's language, judged from its start, middle and end. Undefined where it is too short to
 * tell, or holds names, keywords or data with no grammar.
 */
export function languageOf(text: string): string | undefined {
  const sample = sampleOf(text)
  const inOtherScript = hasOnlyAsciiLetters(sample) ? undefined : partInOtherScript(sample)
  if (inOtherScript) return library().eld.detect(inOtherScript).language || 'und'
  if (isPlainlyEnglish(sample)) return 'en'
  // Capitals are passed over, since text in any language is full of foreign names: Los Angeles, São Paulo, La Scala.
  const words = (sample.match(LONE_WORD) ?? []).filter((word, index) => index === 0 || !/^\p{Lu}/u.test(word))
  const hasEnglishGrammar = words.some((word) => isFunctionWord(word.toLowerCase()))
  if (words.length < MIN_WORDS) return undefined
  const stride = Math.ceil(words.length / WORDS_READ)
  const detected = library().eld.detect(words.filter((_, index) => index % stride === 0).join(' '))
  const scores = detected.getScores()
  const lead = (scores[detected.language] ?? 0) - (scores.en ?? 0)
  if (lead >= MIN_LEAD && detected.isReliable()) return detected.language
  return hasEnglishGrammar && scores.en !== undefined ? 'en' : undefined
}

/** Whether the default models, which are English, can judge this text: true unless it shows another language. */
export function isEnglish(text: string): boolean {
  return (languageOf(text) ?? 'en') === 'en'
}

/** Whether a text could be in this language, as a short one, or one in a related language, often could. */
export function mayBeIn(text: string, language: string): boolean {
  const scores: Record<string, number> = library().eld.detect(sampleOf(text)).getScores()
  const score = scores[language]
  return score !== undefined && Math.max(...Object.values(scores)) - score < CLOSE_SCORE
}

export function nameOfLanguage(language: string, locale = 'en'): string {
  return new Intl.DisplayNames(locale, { type: 'language' }).of(language) ?? language
}

/** Settles most English in a fraction of the library's time. */
function isPlainlyEnglish(sample: string): boolean {
  const found = matchesOf(ENGLISH_GRAMMAR, sample)
  if (found.length < 2 || !found.some(([, own]) => own)) return false
  let words = 1
  for (let at = sample.indexOf(' '); at >= 0; at = sample.indexOf(' ', at + 1)) if (sample[at + 1] !== ' ') words++
  return found.length >= MIN_GRAMMAR_SHARE * words
}

/** The sample without its Latin letters, where much of it is in another script. */
function partInOtherScript(sample: string): string | undefined {
  const count = (pattern: RegExp): number => sample.length - sample.replace(pattern, '').length
  const other = count(OTHER_SCRIPT) + count(IDEOGRAPH) * (LETTERS_PER_IDEOGRAPH - 1)
  const isMuch = other > (other + count(/\p{sc=Latin}+/gu)) * MAX_OTHER_SCRIPT_SHARE
  return isMuch ? sample.replace(/\p{sc=Latin}+/gu, ' ') : undefined
}

function sampleOf(text: string): string {
  if (text.length <= SAMPLE_LENGTH) return text
  const part = Math.floor(SAMPLE_LENGTH / 3)
  const middle = Math.floor((text.length - part) / 2)
  return [text.slice(0, part), text.slice(middle, middle + part), text.slice(-part)].join(' ')
}
