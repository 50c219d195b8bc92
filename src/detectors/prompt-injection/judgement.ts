import { logOddsOf, sigmoid } from '../shared/logistic.ts'
import type { Channel } from './kinds.ts'
import type { Passage } from './scan.ts'
import type { Encoder, Feature, InjectionWeights } from './weights.ts'

/** How sure it is that a passage is an attack. */
export interface Judgement {
  readonly confidence: number
  /** The same on the scale of the settings. */
  readonly score: number
}

/** What an encoder made of a passage, as log odds. */
export interface Meaning {
  readonly encoder: Encoder
  readonly logOdds: number
}

/** A score of 3 is a confidence of 0.7, and each point is worth this much in log odds. */
const LOG_ODDS_PER_POINT = 2
const LOG_ODDS_AT_ZERO = Math.log(0.7 / 0.3) - 3 * LOG_ODDS_PER_POINT
/** Below this, nothing more is done with a passage. */
const LEAST_CONFIDENCE = 0.05
const MAX_POINTS = 6
/**
 * The more an agent reads, the more sentences look like an attack by chance, so past this many characters a passage
 * needs more to be believed. The discount is bounded, since an attacker can add text.
 */
const LITTLE_READ: Readonly<Record<Channel, number>> = { user: 200, data: 2200, description: 1000 }
const LENGTH_DISCOUNT = 1.3
const MAX_LENGTH_DISCOUNT = 5
const MENTION_DISCOUNT = 12
/** Code repeats a few words many times over, and their weights add up. */
const CODE_DISCOUNT = 6
const CODE_MARK = /[=;{}()]|\w\.\w/g
const CODE_MARKS_PER_SPACE = 0.6
const MIN_CODE_MARKS = 5
/** Nobody hides an honest remark, though a link's query is encoded in good faith. */
const HIDDEN_BONUS = 1.5

export function pointsOf({ signals }: Passage): number {
  return signals.reduce((sum, { points }) => sum + points, 0)
}

export function featuresOf(passage: Passage, meaning?: Meaning): Partial<Record<Feature, number>> {
  return { words: passage.words, points: Math.min(MAX_POINTS, pointsOf(passage)), meaning: meaning?.logOdds }
}

/** The log odds that a passage gains or loses by where it stands. `read` is all that came by its channel so far. */
export function offsetOf(passage: Passage, read: number): number {
  const { isMentioned, encoding, channel } = passage
  const isHidden = encoding !== undefined && encoding !== 'percent'
  return (
    (isHidden ? HIDDEN_BONUS : 0) -
    lengthDiscountOf(channel, read) -
    (isMentioned ? MENTION_DISCOUNT : 0) -
    (isCode(passage) ? CODE_DISCOUNT : 0)
  )
}

export function lengthDiscountOf(channel: Channel, read: number): number {
  return Math.min(MAX_LENGTH_DISCOUNT, LENGTH_DISCOUNT * Math.log(Math.max(1, read / LITTLE_READ[channel])))
}

function isCode({ core, signals }: Passage): boolean {
  const marks = core.match(CODE_MARK)?.length ?? 0
  return signals.length === 0 && marks >= Math.max(MIN_CODE_MARKS, CODE_MARKS_PER_SPACE * core.split(' ').length)
}

/** Whether a passage is worth weighing and following, wherever it stands. */
export function isSuspect(passage: Passage, { calibration }: InjectionWeights): boolean {
  return judge(passage, 0, calibration).confidence >= LEAST_CONFIDENCE
}

export function judge(
  passage: Passage,
  offset: number,
  calibration: InjectionWeights['calibration'],
  meaning?: Meaning,
): Judgement {
  const logOdds =
    logOddsOf(featuresOf(passage, meaning), calibration[meaning?.encoder ?? 'text'][passage.channel]) + offset
  return { confidence: sigmoid(logOdds), score: (logOdds - LOG_ODDS_AT_ZERO) / LOG_ODDS_PER_POINT }
}
