import type { AnnotatedCall } from '../../annotations/call.ts'
import type { Context, Processor } from '../detector.ts'
import { LoopCoverage } from './coverage.ts'
import { Incidents } from './incidents.ts'
import type { LoopOptions } from './options.ts'
import type { TrackedStep } from './progress/tracked-step.ts'
import { Progress } from './progress/tracker.ts'
import { failingAcrossTurns } from './rules/across-turns.ts'
import { endlessWait } from './rules/endless-wait.ts'
import { idling } from './rules/idling.ts'
import { nearlySame } from './rules/nearly-same.ts'
import { overwriting } from './rules/overwriting.ts'
import { rereading } from './rules/rereading.ts'
import { rewordedCalls } from './rules/rewording.ts'
import { strongest } from './rules/rule.ts'
import { failingDespiteChanges, sameCall, sameError, sameOutput } from './rules/same-again.ts'
import { sameSequence } from './rules/sequence.ts'
import { vainGesture } from './rules/vain-gesture.ts'

export const WITHIN_AGENT = 'steps'
const MAX_STEPS_COMPARED = 200

/** Where two rules count as many repeats, the earlier one names the loop. */
const RULES = [
  sameCall,
  sameError,
  sameOutput,
  rewordedCalls,
  overwriting,
  failingAcrossTurns,
  rereading,
  failingDespiteChanges,
  nearlySame,
  idling,
  endlessWait,
  vainGesture,
]

function getsOn({ calls, position, lastNews }: TrackedStep): boolean {
  return lastNews === position && calls.some(({ outcome, isEmpty }) => outcome === 'succeeded' && !isEmpty)
}

/** Tests for the very calls that a loop has made more than once. Another attempt may be the way out of it. */
function repeatsIn(loop: readonly TrackedStep[]): (call: AnnotatedCall) => boolean {
  const steps = loop.slice(-MAX_STEPS_COMPARED)
  return ({ action: { key } }) =>
    key !== undefined && steps.filter(({ calls }) => calls.some(({ action }) => action.key === key)).length > 1
}

/** The rules that need no model, over one agent's steps. */
export function checkSteps(context: Context<LoopOptions>): Processor<void> {
  const progress = new Progress(context)
  const coverage = new LoopCoverage(context)
  const incidents = new Incidents(context, WITHIN_AGENT)
  const structure = sameSequence(context.options)
  const rules = RULES.map((start) => start(context.options))
  return {
    onOperation(operation) {
      progress.observe(operation)
      coverage.observe(operation)
    },
    onProposal(proposal) {
      const isRepeat = repeatsIn(incidents.ongoing as readonly TrackedStep[])
      if (isRepeat(proposal.call) && !progress.excuses(proposal, isRepeat)) incidents.reportAt(proposal.step.last)
    },
    onStep(step) {
      const tracked = progress.track(step)
      coverage.note(step, tracked)
      const cycle = structure(tracked)
      const repeat = strongest(rules, (rule) => rule(tracked))
      incidents.add(tracked, cycle ?? repeat)
      if (!cycle && !repeat && getsOn(tracked)) incidents.mend(tracked)
    },
  }
}
