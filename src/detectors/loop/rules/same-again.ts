import type { AnnotatedCall } from '../../../annotations/call.ts'
import { wentWrong } from '../../../annotations/call.ts'
import { changesThings } from '../../../annotations/effect.ts'
import { deniesEffect } from '../../../annotations/outcome.ts'
import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import { durationMsOf, isPoll } from '../progress/pace.ts'
import type { TrackedStep } from '../progress/tracked-step.ts'
import { type Rule, type Sighting, strongest } from './rule.ts'
import { repeatOf, sampleOfStep } from './samples.ts'
import { type Excuse, Streaks } from './streaks.ts'

/** Up to this length a result only acknowledges a call, and does not show whether it had an effect. */
const ACKNOWLEDGEMENT_LENGTH = 80
/** A write of this length is a piece of work, and not a routine such as `git add`. */
const DRAFT_LENGTH = 200

/** A poll that takes this long blocks. A few of those are no loop. */
const BLOCKING_MS = 1500
const BLOCKING_FACTOR = 3

function excuseFor(call: AnnotatedCall, step: TrackedStep): Excuse {
  const writes = changesThings(call.effect)
  // Going back to a draft that was tried twice undoes whatever came between.
  if (writes && (call.arguments?.length ?? 0) >= DRAFT_LENGTH) return 'none'
  // Reading something else cannot mend a failure, change what a test says, or call for the same write again.
  const onlyFails = wentWrong(call) && step.calls.every((other) => wentWrong(other) || other.isEmpty || other.isPending)
  return onlyFails || call.purpose === 'check' || (writes && call.action.fields.length > 0) ? 'change' : 'news'
}

function repeatsNeededFor(call: AnnotatedCall, options: LoopOptions): number {
  const text = call.content?.text ?? ''
  const onlyAcknowledges =
    !wentWrong(call) && !call.isPending && text.length <= ACKNOWLEDGEMENT_LENGTH && !deniesEffect(text)
  if (call.purpose === 'relative' && onlyAcknowledges) return options.relative_repeats
  return isPoll(call) && durationMsOf(call) >= BLOCKING_MS ? BLOCKING_FACTOR * options.repeats : options.repeats
}

/** The same call with the same result, also with other steps between. */
export function sameCall(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  const judge = (step: TrackedStep, call: AnnotatedCall): Sighting | undefined => {
    const { signature } = call
    if (signature === undefined) return undefined
    const streak = streaks.add(signature, step, excuseFor(call, step))
    if (!streak || streak.strikes < repeatsNeededFor(call, options)) return undefined
    const times = `${formatCount(streak.steps.length)} times`
    const sighting: Sighting = isPoll(call)
      ? { ...repeatOf(streak.steps, `Polled ${times} with no pause and no change`, call), kind: 'busy_wait' }
      : repeatOf(streak.steps, `Same call and same ${wentWrong(call) ? 'error' : 'result'} ${times}`, call)
    // The results may differ in the part that was cut off. Equal sizes, time after time, make that unlikely.
    const hasEqualSizes = call.content === undefined && streak.strikes >= options.repeats + 2
    return { ...sighting, isWeak: call.isCut && !hasEqualSizes }
  }
  return (step) => strongest(step.calls, (call) => judge(step, call))
}

/** The same error from attempts that differ, in their arguments or their tool. */
export function sameError(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  const judge = (step: TrackedStep, call: AnnotatedCall): Sighting | undefined => {
    if (!wentWrong(call) || !call.content) return undefined
    const streak = streaks.add(call.content.key, step, 'news')
    if (!streak || streak.strikes < options.repeats) return undefined
    const count = streak.steps.length
    const summary = `Same error from ${formatCount(count)} attempts`
    return { ...repeatOf(streak.steps, summary, call), mayBeSlip: count === options.repeats }
  }
  return (step) => strongest(step.calls, (call) => judge(step, call))
}

/** A call that fails in the same way after change upon change. The agent is at work, so this is only worth a look. */
export function failingDespiteChanges(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  const judge = (step: TrackedStep, call: AnnotatedCall): Sighting | undefined => {
    if (!wentWrong(call) || call.signature === undefined) return undefined
    const streak = streaks.add(call.signature, step, 'none')
    if (!streak || streak.strikes < 2 * options.repeats || step.lastChange <= (streak.steps.at(-2)?.position ?? 0))
      return undefined
    const summary = `Same error ${formatCount(streak.strikes)} times, despite changes between,`
    return { ...repeatOf(streak.steps, summary, call), isWeak: true }
  }
  return (step) => strongest(step.calls, (call) => judge(step, call))
}

/** The same words from the model. */
export function sameOutput(options: LoopOptions): Rule {
  const streaks = new Streaks(options.max_steps_between)
  return (step) => {
    if (step.speech === undefined || step.signature === undefined) return undefined
    const streak = streaks.add(step.signature, step, 'news')
    if (!streak || streak.strikes < options.repeats) return undefined
    const count = streak.steps.length
    const summary = `Same output ${formatCount(count)} times`
    return {
      kind: 'spinning',
      tier: 'hash',
      items: streak.steps,
      period: 1,
      count,
      summary,
      sample: sampleOfStep(step),
    }
  }
}
