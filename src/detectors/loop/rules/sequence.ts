import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import { runsBeside, type TrackedStep } from '../progress/tracked-step.ts'
import { Rounds } from './rounds.ts'
import type { Rule } from './rule.ts'
import { delegationOf, sampleOfStep } from './samples.ts'

const SAMPLED_STEPS = 4

/** A remark between two calls, or a retrieval inside a tool, does not make one retry a sequence of two. */
function strandOf({ calls, first }: TrackedStep): 'speech' | 'retrieval' | 'calls' {
  if (first.kind === 'retrieval') return 'retrieval'
  return calls.length > 0 ? 'calls' : 'speech'
}

/** A sequence of steps, of any length, that comes round again with the same results. */
export function sameSequence(options: LoopOptions): Rule {
  const strands = new Map<string, Rounds<TrackedStep>>()
  return (step) => {
    if (step.startsAfresh) strands.clear()
    if (step.calls.length === 0 && step.speech === undefined) return undefined
    const strand = strands.get(strandOf(step)) ?? new Rounds<TrackedStep>(options.cycles)
    strands.set(strandOf(step), strand)
    if (strand.last && runsBeside(step, strand.last)) return undefined
    const cycle = strand.add(step, step.signature)
    if (!cycle || cycle.period === 1) return undefined

    const { items, period, rounds } = cycle
    const endOfFirstRound = items[period - 1]?.position ?? 0
    // The page that the first round led to is shown with the first step of the second.
    const isLateView = items[period]?.isNewsOnlyView && rounds > options.cycles
    if (step.lastNews > (isLateView ? endOfFirstRound + 1 : endOfFirstRound)) return undefined
    // After one compaction an agent must read again what it has lost.
    if (step.lastCompaction > (items[0]?.position ?? 0) && rounds <= options.cycles) return undefined
    const sampled = items.slice(0, Math.min(period, SAMPLED_STEPS))
    const tools = new Set(sampled.flatMap(({ calls }) => calls.map(({ name }) => name)))
    const times = `${formatCount(rounds)} times`
    const agents = new Set(sampled.flatMap(({ first }) => first.agentName ?? []))
    const common = {
      tier: 'structure',
      items,
      period,
      count: rounds,
      isWeak: sampled.some(({ calls }) => calls.some(({ isCut }) => isCut)),
      sample: sampled.map(sampleOfStep).join('\n'),
    } as const
    if (agents.size > 1) return { ...common, ...delegationOf([...agents], rounds) }
    return {
      ...common,
      kind: period === 2 ? 'oscillation' : 'cycle',
      summary:
        period === 2
          ? `Back and forth between the same 2 steps ${times}`
          : `Round the same ${formatCount(period)} steps ${times}`,
      subject: [...tools].sort().slice(0, SAMPLED_STEPS).join(', ') || undefined,
    }
  }
}
