import type { AnnotatedCall } from '../../../annotations/call.ts'
import type { Familiarity, Novelty } from '../../../annotations/novelty.ts'
import type { Operation } from '../../../dialects/operation.ts'
import { toMs } from '../../../support/time.ts'
import type { Marker } from './marker.ts'

/** A step, with the answer to the question that every rule asks: did it bring anything new? */
export interface TrackedStep extends Marker {
  /** The calls that were made, each once. A model call that failed counts as one. */
  readonly calls: readonly AnnotatedCall[]
  /** What the model wrote, where it made no call. */
  readonly speech?: string
  /** Equal for steps with the same calls and results in any order, or the same speech. Undefined is unknown. */
  readonly signature: string | undefined
  readonly idleMs: number
  /** What the user said, if this is the first step since. */
  readonly userTurn?: string
  /** What is new in the result of each of `calls`. Empty for a model call that failed. */
  readonly novelties: readonly Novelty[]
  /** Whether some result held content that the agent had not seen. */
  readonly hasNewContent: boolean
  /** Whether its input showed something new beside results, such as another page. */
  readonly hasNewView: boolean
  /** Nothing else in it was new, so the news is what the step before brought. */
  readonly isNewsOnlyView: boolean
  /** It was given a new task, or the state moved on. */
  readonly hasNewInput: boolean
  /** A message that may or may not have been a person's was taken for a new task. */
  readonly hasDoubtfulInput: boolean
  /** Nothing before this step can be part of a tight loop with it: there was new input, or a pause. */
  readonly startsAfresh: boolean
  /** The position of the last step, up to this one, that started afresh; -1 for none. */
  readonly lastFreshStart: number
  /** The same for one that changed something. */
  readonly lastChange: number
  /** The same for one that had lost its history to a summary. */
  readonly lastCompaction: number
}

const UNFAMILIAR: Familiarity = { seen: 0, seenTwice: 0 }

/** How much of one call's result had been seen since the last change. What was read before that may be out of date. */
export function familiarityOf(step: Pick<TrackedStep, 'novelties' | 'lastChange'>, callIndex: number): Familiarity {
  return step.novelties[callIndex]?.familiarity(Math.max(0, step.lastChange)) ?? UNFAMILIAR
}

/** Whether `step` began before `earlier` had ended, and so cannot be a reaction to it. */
export function runsBeside(step: TrackedStep, earlier: TrackedStep): boolean {
  return overlap(earlier.first, step.first)
}

/** Some SDKs round a span's start to the millisecond. */
const CLOCK_SLACK_MS = 1

export function overlap(earlier: Operation, later: Operation): boolean {
  return toMs(earlier.endNs - later.startNs) > CLOCK_SLACK_MS
}
