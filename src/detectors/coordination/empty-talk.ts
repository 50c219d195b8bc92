import { COURTESY } from '../../annotations/vocabulary.ts'
import { excerpt } from '../../support/text.ts'
import type { Context } from '../detector.ts'
import { Facts } from '../loop/meaning/facts.ts'
import { gistOf } from './words.ts'

/** What one turn adds to the turns before it. */
export interface Saying {
  readonly opening: string
  readonly gist: ReadonlySet<string>
  readonly newWords: number
  /** It gives a new figure, name or piece of code, reports work, or asks something new. */
  readonly bringsNews: boolean
  /** It is a formula, or says again much of what was said. */
  readonly isStale: boolean
  /** Turns in a row with no news, up to this one. */
  readonly withoutNews: number
  readonly facts: Facts
}

/** "That needs no reply" can be said in a few new words for ever. An argument takes more. */
const NEW_WORDS_IN_A_TURN = 3
/** A longer text that is mostly old words only says it again. */
const REWORDING = { share: 0.35, words: 12 }
const FORMULA_LENGTH = 80
const READ_LENGTH = 4000
const CLAUSE_END = /(?<=[.!?;,] |[。！？，、；\n])/
const QUESTION = /[?？؟]/
const CODE = /\w[([]|[={]|```/

export function sayingOf(
  text: string,
  earlier: readonly Saying[],
  { annotations, caches }: Pick<Context<unknown>, 'annotations' | 'caches'>,
): Saying {
  const clauses = annotations
    .agentActs(text.slice(0, READ_LENGTH))
    .flatMap(({ text: sentence, act }) =>
      sentence.split(CLAUSE_END).map((clause) => ({ clause, act, isQuestion: QUESTION.test(sentence) })),
    )
  const substance = clauses
    .filter(
      ({ clause, act, isQuestion }) =>
        clause.length > FORMULA_LENGTH || ((isQuestion || act !== 'courtesy') && !COURTESY.test(clause)),
    )
    .map(({ clause }) => clause)
  const newIn = (part: string): number =>
    gistOf(part, caches).filter((word) => !earlier.some(({ gist }) => gist.has(word))).length
  const gist = gistOf(text, caches)
  const fresh = newIn(substance.join(' '))
  const rewords = fresh <= Math.min(REWORDING.words, REWORDING.share * gist.length)
  const opening = excerpt(text)
  const isRepeat = earlier.some((saying) => saying.opening === opening)
  // German gives every noun a capital, so a capital tells no name.
  const isGerman = annotations.text([...earlier.map((each) => each.opening), opening].join(' ')).language === 'de'
  const facts = earlier[0]?.facts ?? new Facts()
  const news = facts.add(isGerman ? text.toLowerCase() : text)
  const asks = substance.some((clause) => QUESTION.test(clause) && newIn(clause) > 0)
  const isFormula = substance.length < clauses.length || !/\p{L}/u.test(text)
  // One sentence with another word in its slot is the next item of a list.
  const isNextItem = news === 'swap' && fresh > 0
  const saysAgain = gist.length > 0 && 2 * fresh <= gist.length
  const reportsWork = fresh > 0 && clauses.some(({ act }) => act === 'claims_action' || act === 'claims_passed')
  const bringsNews = news === 'fact' || asks || (!isRepeat && (reportsWork || CODE.test(text)))
  return {
    opening,
    gist: new Set(gist),
    newWords: rewords ? 0 : fresh,
    bringsNews,
    isStale: !bringsNews && !isNextItem && (isRepeat || saysAgain || (isFormula && fresh <= 1)),
    withoutNews: bringsNews ? 0 : (earlier.at(-1)?.withoutNews ?? 0) + 1,
    facts,
  }
}

/** The first turn is what the rest are compared with. One stray name or question does not make a conversation. */
export function isEmptyTalk([, ...turns]: readonly Saying[]): boolean {
  const newWords = turns.reduce((sum, turn) => sum + turn.newWords, 0)
  // A terse critic, or a player of a word game, has few words too, but they are new each time.
  const areBothStale = [0, 1].every((side) => turns.some(({ isStale }, at) => isStale && at % 2 === side))
  return (
    (areBothStale || (newWords <= turns.length / 2 && turns.every(({ bringsNews }) => !bringsNews))) &&
    turns.filter(({ isStale }) => isStale).length > turns.length / 2 &&
    newWords <= NEW_WORDS_IN_A_TURN * turns.length &&
    turns.filter(({ bringsNews }) => bringsNews).length <= 1 &&
    turns.at(-1)?.bringsNews === false
  )
}

/** Real talk ends in a few courtesies too. Here there is hardly anything else, or was no news before them. */
export function isPlainlyEmpty(exchange: readonly Saying[]): boolean {
  const hasLongBeenEmpty = (exchange.at(-1)?.withoutNews ?? 0) > exchange.length
  return hasLongBeenEmpty || exchange.slice(1).filter(({ isStale }) => !isStale).length <= 1
}
