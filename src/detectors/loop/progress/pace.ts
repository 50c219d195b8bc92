import type { AnnotatedCall } from '../../../annotations/call.ts'
import { wentWrong } from '../../../annotations/call.ts'
import { changesThings } from '../../../annotations/effect.ts'
import { wasGated } from '../../../annotations/refusal.ts'
import type { Step } from '../../../history/step.ts'
import { mapDefined } from '../../../support/arrays.ts'
import { toMs } from '../../../support/time.ts'
import { hasWord, wordSet } from '../../../text/words.ts'

/** Shorter gaps are a framework's own overhead. */
const MIN_GAP_MS = 90
/** A wait is deliberate only if it is this many times the longest that the run has had for no reason. */
const OVER_ORDINARY = 2
const BACKOFF_GROWTH = 1.3
/** A busy machine makes gaps below this uneven, so they must nearly double to show a back-off. */
const JITTER_MS = 400
const GROWTH_WITHIN_JITTER = 1.8
/** After a failure that passes by itself, a steady wait of this length is a deliberate one. */
const STEADY_RETRY_MS = 1000
/** After this many gaps that did not grow, a longer one is chance and no back-off. */
const MAX_STEADY_GAPS = 2
/** A gap in which a tool ran without a span may be that tool's time, up to this many pauses. */
const UNTRACED_PAUSES = 6
/** Not `status`: to ask again for one that is final, or not found, waits for nothing. */
const POLLING_WORDS = wordSet('poll progress')

export function isPoll(call: AnnotatedCall): boolean {
  return !wentWrong(call) && !changesThings(call.effect) && (call.isPending || hasWord(call.name, POLLING_WORDS))
}

/** How long a call took, where it has a span. */
export function durationMsOf({ source }: AnnotatedCall): number {
  return source?.kind === 'tool' ? toMs(source.endNs - source.startNs) : 0
}

/** A tool's call that is known from messages alone. A model call that failed has no arguments. */
function isUntraced({ source, arguments: given }: AnnotatedCall): boolean {
  return source?.kind === 'model' && given !== undefined
}

/** Tells a paced poll or retry from a tight one. */
export class Pace {
  private previous: readonly AnnotatedCall[] = []
  private previousTraceId: string | undefined
  private previousIdleMs = 0
  private ordinaryMs = 0
  private steadyGaps = 0

  constructor(private readonly pauseMs: number) {}

  /** Whether the agent let time pass before this step or in it, to some purpose. */
  pauses(step: Step, calls: readonly AnnotatedCall[]): boolean {
    const { previous } = this
    const idleMs = step.idleMs + heldBackMs(step)
    const isFutile =
      step.first.traceId === this.previousTraceId &&
      previous.length > 0 &&
      previous.every(({ retryMayHelp }) => retryMayHelp === false)
    const backsOff = this.backsOff(idleMs, step, calls)
    const hasIdled = idleMs >= this.leastPauseMs()
    // A refusal by the gate tells nothing of whether waiting will help.
    if (calls.length === 0 || !calls.every(wasGated)) this.previous = calls
    this.previousTraceId = step.first.traceId
    return ((hasIdled || backsOff) && !isFutile) || calls.some((call) => this.waits(call))
  }

  /** As `pauses`, without taking the step in. */
  wouldPause(step: Step, calls: readonly AnnotatedCall[]): boolean {
    return Object.assign(new Pace(this.pauseMs), this).pauses(step, calls)
  }

  /** Where a tool has no span, the time that it took looks like idle time. */
  private leastPauseMs(): number {
    const untraced = this.previous.filter(isUntraced)
    if (untraced.length === 0 || untraced.some((call) => isPoll(call) || call.retryMayHelp)) return this.pauseMs
    return untraced.some(({ purpose }) => purpose === 'check')
      ? Number.POSITIVE_INFINITY
      : UNTRACED_PAUSES * this.pauseMs
  }

  private backsOff(idleMs: number, step: Step, calls: readonly AnnotatedCall[]): boolean {
    // A back-off comes between a setback and the same call again. Nobody backs off from a test that failed.
    const setback = this.previous.find(
      (call) => call.purpose !== 'check' && (wentWrong(call) || call.isEmpty || call.isPending),
    )
    const isOrdinary =
      !setback || !calls.some(({ name, action }) => name === setback.name && action.key === setback.action.key)
    if (isOrdinary) {
      this.steadyGaps = 0
      // A framework takes about as long to hand back a result as to start the tool.
      if (idleMs < this.pauseMs) this.ordinaryMs = Math.max(this.ordinaryMs, idleMs, 2 * heldBackMs(step))
    }
    if (idleMs < MIN_GAP_MS || step.index === 0) return false
    const hadGap = this.previousIdleMs > 0
    const grows = hadGap && idleMs >= this.previousIdleMs * (idleMs < JITTER_MS ? GROWTH_WITHIN_JITTER : BACKOFF_GROWTH)
    this.previousIdleMs = idleMs
    if (isOrdinary) return false
    if (hadGap && !grows) this.steadyGaps++
    if (idleMs < OVER_ORDINARY * this.ordinaryMs) return false
    if (idleMs >= STEADY_RETRY_MS && setback.retryMayHelp) return true
    const mayBeToolTime = isUntraced(setback) && !setback.retryMayHelp && !setback.isPending
    return grows && !mayBeToolTime && this.steadyGaps < MAX_STEADY_GAPS
  }

  /** A poll that blocks until its time is up has waited, too. */
  private waits(call: AnnotatedCall): boolean {
    return (call.waits && !wentWrong(call)) || (call.isPending && durationMsOf(call) >= this.pauseMs)
  }
}

/** The time from a model's answer to the start of its first tool. */
function heldBackMs({ model, calls }: Step): number {
  const delays = mapDefined(calls, ({ source }) =>
    model && source?.kind === 'tool' ? toMs(source.startNs - model.endNs) : undefined,
  )
  return delays.length > 0
    ? Math.max(
        0,
        delays.reduce((least, delay) => Math.min(least, delay)),
      )
    : 0
}
