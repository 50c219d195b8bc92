import type { AnnotatedCall } from '../../../annotations/call.ts'
import { formatCount } from '../../../support/text.ts'
import { withoutNoise } from '../../../text/volatile.ts'
import type { LoopOptions } from '../options.ts'
import type { TrackedStep } from '../progress/tracked-step.ts'
import type { Rule } from './rule.ts'
import { repeatOf } from './samples.ts'

/** Shorter results are made of the same few lines by nature. */
const MIN_PAGE_LENGTH = 500
const MIN_SEEN = 0.9
const END_LENGTH = 40

/** One action in step after step, whose long result differs each time only in some detail, as a live page does. */
export function nearlySame(options: LoopOptions): Rule {
  let steps: TrackedStep[] = []
  let last: AnnotatedCall | undefined
  return (step) => {
    const [call, another] = step.calls.filter(({ effect }) => effect !== 'nothing')
    if (!call && !step.startsAfresh) return undefined
    const before = last
    last = another ? undefined : call
    const goesOn = !step.startsAfresh && last && before && isNearlySame(last, before, step)
    if (!goesOn) steps = []
    if (!last || steps.push(step) < 2 * options.repeats) return undefined
    return {
      ...repeatOf(steps, `Same call and nearly the same result ${formatCount(steps.length)} times`, last),
      isLoose: true,
    }
  }
}

function isNearlySame(call: AnnotatedCall, before: AnnotatedCall, step: TrackedStep): boolean {
  const [text, earlier] = [call.content?.text ?? '', before.content?.text ?? '']
  if (
    call.action.key === undefined ||
    call.action.key !== before.action.key ||
    call.isCut ||
    text.length < MIN_PAGE_LENGTH
  )
    return false
  // A log that grows, or is followed through a window, has its news at the end.
  const endsAlike = withoutNoise(earlier.slice(-2 * END_LENGTH)).endsWith(
    withoutNoise(text.slice(-2 * END_LENGTH)).slice(-END_LENGTH),
  )
  const seenEver = step.novelties[step.calls.indexOf(call)]?.familiarity().seen ?? 0
  return endsAlike && !call.isPending && seenEver >= MIN_SEEN
}
