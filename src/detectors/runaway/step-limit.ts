import type { Operation } from '../../dialects/operation.ts'
import { getOrCreate } from '../../support/maps.ts'
import { formatCount, plural } from '../../support/text.ts'
import type { Context, Processor } from '../detector.ts'
import { named } from '../shared/naming.ts'
import { WasteMeter } from '../shared/waste.ts'
import type { Options } from './options.ts'

const CONFIDENCE = 0.8

interface Tally {
  modelCalls: number
  toolCalls: number
  /** Tool calls and retrievals that no model call asked for. */
  loneCalls: number
  readonly byTool: Map<string, number>
  commonest?: { readonly tool: string; readonly calls: number }
  firstOver?: Operation
  sinceLimit?: WasteMeter
}

function countTool(tally: Tally, tool: string): void {
  const calls = (tally.byTool.get(tool) ?? 0) + 1
  tally.byTool.set(tool, calls)
  if (calls > (tally.commonest?.calls ?? 0)) tally.commonest = { tool, calls }
}

/** By trace, so that agents which hand work to each other add up, and the turns of a long conversation do not. */
export function watchStepLimit(context: Context<Options>): Processor<void> {
  const { max_steps, critical_factor } = context.options
  const tallies = new Map<string, Tally>()
  return {
    onOperation(operation) {
      const { kind, traceId } = operation
      if (kind !== 'model' && kind !== 'tool' && kind !== 'retrieval') return
      if (operation.kind === 'model' && operation.isOutputOnly) return
      context.checked()
      const tally = getOrCreate(
        tallies,
        traceId,
        (): Tally => ({ modelCalls: 0, toolCalls: 0, loneCalls: 0, byTool: new Map() }),
      )
      if (kind === 'model') tally.modelCalls += 1
      else tally.toolCalls += 1
      if (operation.kind === 'tool') countTool(tally, operation.toolName)
      if (tally.modelCalls === 0) tally.loneCalls += 1
      const steps = tally.modelCalls + tally.loneCalls
      if (steps <= max_steps) return

      tally.firstOver ??= operation
      tally.sinceLimit ??= new WasteMeter(context.catalog)
      tally.sinceLimit.add(operation)
      context.report({
        kind: 'step_limit',
        severity: steps > max_steps * critical_factor ? 'critical' : 'warning',
        confidence: CONFIDENCE,
        onset: tally.firstOver,
        at: operation,
        count: steps - max_steps,
        message: `The run has taken ${formatCount(steps)} steps, over the limit of ${formatCount(max_steps)}.`,
        advice:
          tally.commonest &&
          `${named(tally.commonest.tool)} was called ${plural(tally.commonest.calls, 'time')}. Give the agent a limit of its own, or raise \`max_steps\` if such runs are normal.`,
        evidence: { steps, max_steps, model_calls: tally.modelCalls, tool_calls: tally.toolCalls },
        ...tally.sinceLimit.waste,
      })
    },
  }
}
