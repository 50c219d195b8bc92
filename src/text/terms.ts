import { stemmer } from 'stemmer'
import type { Caches } from '../support/caches.ts'
import { perObject, perText } from '../support/caches.ts'
import { scanWords, WordTable } from './word-scan.ts'
import { hasOnlyAsciiLetters, wordSet, wordsOf } from './words.ts'

/** Longer runs of letters are keys or encoded data. */
const MAX_WORD_LENGTH = 40

const FUNCTION_WORDS =
  wordSet(`a about above across after again against all along also although am among an and another any are aren around as at be
  because been before being below between both but by can cannot could couldn did didn do does doesn doing don down
  during each either etc even ever every few for from further had hadn has hasn have haven having he her here hers herself
  him himself his how however i if in into is isn it its itself just ll many may me might more most much must my myself
  neither no nor not now of off on once one only onto or other others our ours out over own per re same shall she should
  since so some still such than that the their theirs them themselves then there therefore these they this those though
  through thus to too toward towards under until up upon us ve very via was wasn we well were weren what when where whereas
  whether which while who whom whose why will with within without would wouldn yes yet you your yours`)

const NO_TERM = ''
export function isFunctionWord(lowerCaseWord: string): boolean {
  return FUNCTION_WORDS.has(lowerCaseWord)
}

function termOf(word: string): string {
  // One ideograph can be a word.
  const isWord = (word.length > 1 || /\p{sc=Han}/u.test(word)) && word.length <= MAX_WORD_LENGTH
  return isWord && !isFunctionWord(word) ? stemmer(word) : NO_TERM
}

const termOfWord = perText(termOf)
/** Of a fixed size, about a megabyte. */
const asciiTermsOf = perObject((_owner: Caches) => new WordTable(termOf))

/**
 * The stems of the words that carry meaning, in order, so that "refunds" meets "refunded". Give it `caches` for any
 * amount of text: stemming is slow.
 */
export function termsOf(text: string, caches?: Caches): string[] {
  const terms: string[] = []
  const add = (term: string): void => {
    if (term !== NO_TERM) terms.push(term)
  }
  if (caches && hasOnlyAsciiLetters(text)) {
    const table = asciiTermsOf(caches, caches)
    scanWords(text, (start, end, hash) => {
      if (end - start <= MAX_WORD_LENGTH) add(table.get(text, start, end, hash))
    })
  } else for (const word of wordsOf(text)) add(caches ? termOfWord(word, caches) : termOf(word))
  return terms
}

export function capitalisedTermsOf(text: string): string[] {
  return termsOf((text.match(/(?<!\p{L})\p{Lu}\p{L}*/gu) ?? []).join(' '))
}

/** The terms of a sentence's names. Its first word counts only beside another capital, since it always has one. */
export function nameTermsOf(sentence: string): string[] {
  const words = sentence.match(/\p{L}+|[:.!?"“]/gu) ?? []
  const isCapitalised = (index: number): boolean => /^\p{Lu}/u.test(words[index] ?? '')
  const opens = (index: number): boolean => !/^\p{L}/u.test(words[index - 1] ?? '')
  const names = words.filter((_word, index) => isCapitalised(index) && (!opens(index) || isCapitalised(index + 1)))
  return termsOf(names.join(' '))
}

/** The share of `terms` that `within` holds; 0 where there are none. */
export function shareIn(terms: readonly string[], within: { has(term: string): boolean }): number {
  return terms.length === 0 ? 0 : terms.filter((term) => within.has(term)).length / terms.length
}
