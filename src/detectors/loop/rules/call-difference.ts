import { stemmer } from 'stemmer'
import type { AnnotatedCall } from '../../../annotations/call.ts'
import { isQueryKey } from '../../../annotations/effect.ts'
import { keyWords } from '../../../text/leaves.ts'
import { isFunctionWord } from '../../../text/terms.ts'
import { tokensOf } from '../../../text/words.ts'

/**
 * How two calls of one tool differ. `reworded`: the same question in partly the same words. `other_query`: free text
 * with few words in common. `other_subject`: a query with one name or number for another. `tuned`: only limits, offsets
 * or switches. `other_item`: they are about different things.
 */
export type Difference = 'same' | 'reworded' | 'other_query' | 'other_subject' | 'tuned' | 'other_item'

const MAX_QUERY_LENGTH = 400
/** These name a thing. So does a shell command, which shares most of its words with any other. */
const ITEM_KEY =
  /(?:^| )(?:command|cmd|script|ids?|number|no|sku|code|path|file|filename|filepath|url|uri|date|day|year|month|index)$/
const SETTING = /^(?:-?[\d.]{1,20}|true|false|null)$/

function wordsOf(query: string): string[] {
  // A lone capital names something, as in "vitamin A".
  return tokensOf(query.slice(0, MAX_QUERY_LENGTH).replace(/['’]s\b|[_/-]/g, ' ')).filter(
    (word) => /^\p{Lu}$/u.test(word) || !isFunctionWord(word.toLowerCase()),
  )
}

const stemOf = (word: string) => stemmer(word.toLowerCase())

function differenceOfQueries(first: string, second: string, minOverlap: number): Difference {
  const [a, b] = [wordsOf(first), wordsOf(second)]
  const [stemsA, stemsB] = [new Set(a.map(stemOf)), new Set(b.map(stemOf))]
  const onlyA = a.filter((word) => !stemsB.has(stemOf(word)))
  const onlyB = b.filter((word) => !stemsA.has(stemOf(word)))

  const swaps = (mark: RegExp) => onlyA.some((word) => mark.test(word)) && onlyB.some((word) => mark.test(word))
  if (swaps(/\d/) || swaps(/^\p{Lu}/u)) return 'other_subject'
  const shared = [...stemsA].filter((stem) => stemsB.has(stem)).length
  return shared > 0 && shared >= minOverlap * Math.min(stemsA.size, stemsB.size) ? 'reworded' : 'other_query'
}

export function differenceOf(a: AnnotatedCall, b: AnnotatedCall, minOverlap: number): Difference {
  if (a.action.key === undefined || b.action.key === undefined) return 'other_item'
  const before = new Map(a.action.fields.map(({ path, text }) => [path, text]))
  const changed = b.action.fields.filter(({ path, text }) => before.get(path) !== text)
  if (a.action.key === b.action.key) return 'same'
  if (changed.some(({ key }) => ITEM_KEY.test(keyWords(key)))) return 'other_item'

  const texts = changed.filter(({ text }) => !SETTING.test(text))
  if (texts.length === 0) return 'tuned'
  const query = texts.map(({ text }) => text).join(' ')
  const difference = differenceOfQueries(texts.map(({ path }) => before.get(path) ?? '').join(' '), query, minOverlap)
  if (difference === 'reworded' || texts.some(({ key }) => isQueryKey(key))) return difference
  return difference === 'other_query' && query.includes(' ') ? difference : 'other_item'
}
