import { wentWrong } from '../../../annotations/call.ts'
import { formatCount } from '../../../support/text.ts'
import { toMs } from '../../../support/time.ts'
import type { LoopOptions } from '../options.ts'
import type { TrackedStep } from '../progress/tracked-step.ts'
import type { Rule } from './rule.ts'
import { repeatOf } from './samples.ts'

const MS_PER_MINUTE = 60_000
/** Waiting for work that says that it is going on is reasonable for longer than waiting out a failure. */
const PENDING_FACTOR = 4

/** The same call with the same result, with pauses between, for longer than a pause can excuse. */
export function endlessWait(options: LoopOptions): Rule {
  let streak: { signature: string; steps: TrackedStep[] } | undefined
  return (step) => {
    // A schedule wakes an agent in a new trace each time.
    if (step.hasNewInput || step.first.traceId !== streak?.steps[0]?.first.traceId) streak = undefined
    const [call, another] = step.calls.filter(({ effect }) => effect !== 'waits' && effect !== 'nothing')
    if (!call) return undefined
    if (another || call.signature === undefined) streak = undefined
    else if (streak?.signature === call.signature) streak.steps.push(step)
    else streak = { signature: call.signature, steps: [step] }
    const first = streak?.steps[0]
    if (!streak || !first || step.lastFreshStart <= first.position || streak.steps.length < options.relative_repeats)
      return undefined
    const minutes = toMs(step.at.endNs - first.first.startNs) / MS_PER_MINUTE
    if (minutes < options.max_wait_minutes * (wentWrong(call) ? 1 : PENDING_FACTOR)) return undefined
    const same = wentWrong(call) ? 'error' : 'result'
    const summary = `Same call and same ${same} ${formatCount(streak.steps.length)} times in ${formatCount(minutes)} minutes`
    return { ...repeatOf(streak.steps, summary, call), isWeak: call.isCut }
  }
}
