import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import type { TrackedStep } from '../progress/tracked-step.ts'
import type { Rule } from './rule.ts'
import { repeatOf } from './samples.ts'

/** Commands that do nothing, step after step, whatever words they print. */
export function idling(options: LoopOptions): Rule {
  let idle: TrackedStep[] = []
  return (step) => {
    const [call] = step.calls
    const isIdle =
      call !== undefined && step.calls.every(({ effect, purpose }) => effect === 'nothing' && purpose !== 'note')
    if (step.startsAfresh || !isIdle) idle = []
    if (!isIdle) return undefined
    // An agent may print a line or two for its user.
    if (idle.push(step) <= options.repeats) return undefined
    return { ...repeatOf(idle, `Made ${formatCount(idle.length)} calls in a row that do nothing`, call), isLoose: true }
  }
}
