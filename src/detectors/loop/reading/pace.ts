import type { Action } from '../../../annotations/call.ts'
import { isTransient } from '../../../annotations/outcome.ts'
import type { Step } from '../../../history/step.ts'
import { mapDefined } from '../../../support/arrays.ts'
import { toMs } from '../../../support/time.ts'

/** Shorter gaps are a framework's own overhead. */
const MIN_GAP_MS = 90
const BACKOFF_GROWTH = 1.3
/** A busy machine makes gaps below this uneven, so they must nearly double to show a back-off. */
const JITTER_MS = 400
const GROWTH_WITHIN_JITTER = 1.8
/** After a failure that passes by itself, a steady wait of this length is a deliberate one. */
const STEADY_RETRY_MS = 1000
/** Gaps that fail to grow this often are only uneven, however they go on. */
const MAX_STEADY_GAPS = 2

/** Tells a paced poll or retry from a tight one. */
export class Pace {
  private previous: readonly Action[] = []
  private previousIdleMs = 0
  private steadyGaps = 0

  constructor(private readonly pauseMs: number) {}

  /** Whether the agent let time pass before this step or in it. */
  pauses(step: Step, actions: readonly Action[]): boolean {
    const idleMs = this.idleBefore(step) + heldBack(step)
    const backsOff = this.backsOff(idleMs)
    this.previous = actions
    return idleMs >= this.pauseMs || backsOff || actions.some((action) => this.waits(action))
  }

  private backsOff(idleMs: number): boolean {
    const setback = this.previous.find(({ verdict }) => verdict !== 'ok')
    if (!setback && this.previous.length > 0) this.steadyGaps = 0
    if (idleMs < MIN_GAP_MS) return false
    const hadGap = this.previousIdleMs > 0
    const growth = idleMs < JITTER_MS ? GROWTH_WITHIN_JITTER : BACKOFF_GROWTH
    const grows = hadGap && idleMs >= this.previousIdleMs * growth
    this.previousIdleMs = idleMs
    if (!setback && this.previous.length > 0) return false
    if (hadGap && !grows) this.steadyGaps++
    const sitsOutFailure =
      idleMs >= STEADY_RETRY_MS && setback?.verdict === 'failed' && isTransient(setback.answer ?? '')
    return sitsOutFailure || (grows && this.steadyGaps < MAX_STEADY_GAPS)
  }

  /** Where a test run has no span, the time that it took looks like idle time. */
  private idleBefore(step: Step): number {
    const ranUnseen = this.previous.some(({ effect, call }) => effect === 'check' && call.source?.kind !== 'tool')
    return ranUnseen ? 0 : step.idleMs
  }

  /** A poll that blocks until its time is up has waited, too. */
  private waits({ waits, verdict, call: { source } }: Action): boolean {
    const blocked = source?.kind === 'tool' && toMs(source.endNs - source.startNs) >= this.pauseMs
    return (waits && verdict !== 'failed') || (blocked && verdict === 'pending')
  }
}

/** The time from a model's answer to the start of its first tool. */
function heldBack({ model, calls }: Step): number {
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
