import type { Action } from '../../../annotations/call.ts'
import type { Familiarity } from '../../../annotations/novelty.ts'
import type { Operation } from '../../../dialects/operation.ts'
import type { Step } from '../../../history/step.ts'
import { toMs } from '../../../support/time.ts'
import type { Marker } from './marker.ts'

/** An action, with what it meant to the agent at the time. */
export interface Deed extends Action {
  readonly familiarity: Familiarity
  /** Whether it told the agent anything, if only that a new place holds nothing. */
  readonly isNews: boolean
  /** Whether it brought content that the agent had not seen. */
  readonly hasNewContent: boolean
}

/** A step, with the answer to the question that every rule asks: did it bring anything new? */
export interface Move extends Marker {
  readonly step: Step
  /** The calls that ran, each once. */
  readonly deeds: readonly Deed[]
  /** What the model wrote, where it made no call. */
  readonly speech?: string
  /** Equal for moves with the same calls and results in any order, or the same speech. Undefined is unknown. */
  readonly signature: string | undefined
  /** What the user said, if this is the first move since. */
  readonly userTurn?: string
  /** Nothing before this move can be part of a loop with it: there was new input, or a pause. */
  readonly startsAfresh: boolean
  /** The position of the last move, up to this one, that started afresh; -1 for none. */
  readonly lastFreshStart: number
  /** The position of the last move, up to this one, that changed something; -1 for none. */
  readonly lastChange: number
}

/** Whether `move` began before `earlier` had ended, and so cannot be a reaction to it. */
export function runsBeside(move: Move, earlier: Move): boolean {
  return overlap(earlier.first, move.first)
}

/** Some SDKs round a span's start to the millisecond. */
const CLOCK_SLACK_MS = 1

export function overlap(earlier: Operation, later: Operation): boolean {
  return toMs(earlier.endNs - later.startNs) > CLOCK_SLACK_MS
}
