import { GESTURES } from '../../../annotations/vocabulary.ts'
import { formatCount } from '../../../support/text.ts'
import { hasWord } from '../../../text/words.ts'
import type { LoopOptions } from '../options.ts'
import type { TrackedStep } from '../progress/tracked-step.ts'
import type { Rule } from './rule.ts'
import { repeatOf } from './samples.ts'

/** A slow page is worth two more tries than one that answers at once. */
const TRIES_FOR_PAUSES = 2

/** The same click or entry with the same result, with pauses between. A pause excuses a poll, and this is none. */
export function vainGesture(options: LoopOptions): Rule {
  let steps: TrackedStep[] = []
  let signature: string | undefined
  return (step) => {
    if (step.hasNewInput || step.hasNewView) steps = []
    const [call, another] = step.calls.filter(({ effect }) => effect !== 'waits' && effect !== 'nothing')
    if (!call) return undefined
    if (another || call.signature !== signature) steps = []
    signature = call.signature
    if (signature === undefined || call.isPending || !hasWord(call.name, GESTURES)) return undefined
    const count = steps.push(step)
    if (count < options.repeats + TRIES_FOR_PAUSES || step.lastFreshStart <= (steps[0]?.position ?? 0)) return undefined
    const summary = `Same call and same result ${formatCount(count)} times, with pauses between,`
    return { ...repeatOf(steps, summary, call), isWeak: call.isCut }
  }
}
