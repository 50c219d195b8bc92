import { contentSwitchOf } from '../../dialects/content-switch.ts'
import type { Context, Processor } from '../detector.ts'
import { Incidents } from './incidents.ts'
import type { LoopOptions } from './options.ts'
import type { Move } from './reading/move.ts'
import { SharedMoves } from './reading/shared-moves.ts'
import { failingAcrossTurns } from './rules/across-turns.ts'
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
]

function lacksContent({ deeds, signature }: Move): boolean {
  return deeds.length > 0 && signature === undefined && deeds.some(({ call }) => call.source?.kind === 'tool')
}

/** The rules that need no model, over one agent's steps. */
export function checkSteps(context: Context<LoopOptions>): Processor<void> {
  const reader = new SharedMoves(context.options)
  const incidents = new Incidents(context, WITHIN_AGENT)
  const structure = sameSequence(context.options)
  const rules = RULES.map((start) => start(context.options))
  return {
    onOperation: (operation) => reader.observe(operation),
    onStep(step) {
      for (const move of reader.read(step)) {
        if (move.signature !== undefined) context.checked()
        if (lacksContent(move))
          context.skipped(`Tool arguments or results were not captured: ${contentSwitchOf(step.last.dialect)}.`)
        const cycle = structure(move)
        const repeat = strongest(rules, (rule) => rule(move))
        incidents.add(move, cycle ?? repeat)
      }
    },
  }
}
