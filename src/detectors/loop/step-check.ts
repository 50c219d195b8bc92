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

export const WITHIN_AGENT = 'steps'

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
]

function getsOn({ calls, position, lastNews }: TrackedStep): boolean {
  return lastNews === position && calls.some(({ outcome, isEmpty }) => outcome === 'succeeded' && !isEmpty)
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
