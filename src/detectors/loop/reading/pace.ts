import type { Step } from '../../../history/step.ts'
import { toMs } from '../../../support/time.ts'
import type { Action } from './action.ts'
import { isTransient } from './verdict.ts'

/** Shorter gaps are a framework's own overhead. */
const MIN_BACKOFF_MS = 200
const BACKOFF_GROWTH = 1.3
/** After a failure that passes by itself, a steady wait of this length is a deliberate one. */
const STEADY_RETRY_MS = 1000

/** Tells a paced poll or retry from a tight one. */
export class Pace {
  private previousIdleMs = 0
  private previous: readonly Action[] = []

  constructor(private readonly pauseMs: number) {}

  /** Whether the agent let time pass before this step or in it. */
  pauses(step: Step, actions: readonly Action[]): boolean {
    const idleMs = this.idleBefore(step) + heldBack(step)
    const backsOff =
      this.previousIdleMs >= MIN_BACKOFF_MS / 2 &&
      idleMs >= Math.max(MIN_BACKOFF_MS, this.previousIdleMs * BACKOFF_GROWTH)
    const failure = step.model?.error?.message ?? this.previous.find(({ verdict }) => verdict === 'failed')?.answer
    const sitsOutFailure = idleMs >= STEADY_RETRY_MS && isTransient(failure ?? '')
    if (idleMs >= MIN_BACKOFF_MS / 2 || actions.length > 0) this.previousIdleMs = idleMs
    this.previous = actions
    return idleMs >= this.pauseMs || backsOff || sitsOutFailure || actions.some((action) => this.waits(action))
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
  const delays = calls.flatMap(({ source }) =>
    model && source?.kind === 'tool' ? toMs(source.startNs - model.endNs) : [],
  )
  return delays.length > 0
    ? Math.max(
        0,
        delays.reduce((least, delay) => Math.min(least, delay)),
      )
    : 0
}
