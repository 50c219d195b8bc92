import { formatCount } from '../../../support/text.ts'
import type { LoopOptions } from '../options.ts'
import { type Move, runsBeside } from '../reading/move.ts'
import { Rounds } from './rounds.ts'
import type { Rule } from './rule.ts'
import { delegationOf, sampleOfMove } from './samples.ts'

const SAMPLED_MOVES = 4

/** A remark between two calls, or a retrieval inside a tool, does not make one retry a sequence of two. */
function laneOf({ deeds, step }: Move): 'speech' | 'retrieval' | 'calls' {
  if (step.retrieval) return 'retrieval'
  return deeds.length > 0 ? 'calls' : 'speech'
}

/** A sequence of steps, of any length, that comes round again with the same results. */
export function sameSequence(options: LoopOptions): Rule {
  const lanes = new Map<string, Rounds<Move>>()
  return (move) => {
    if (move.startsAfresh) lanes.clear()
    if (move.deeds.length === 0 && move.speech === undefined) return undefined
    const lane = lanes.get(laneOf(move)) ?? new Rounds<Move>(options.cycles)
    lanes.set(laneOf(move), lane)
    if (lane.last && runsBeside(move, lane.last)) return undefined
    const cycle = lane.add(move, move.signature)
    if (!cycle || cycle.period === 1) return undefined

    const { items, period, rounds } = cycle
    const endOfFirstRound = items[period - 1]?.position ?? 0
    if (move.lastNews > endOfFirstRound) return undefined
    const sampled = items.slice(0, Math.min(period, SAMPLED_MOVES))
    const tools = new Set(sampled.flatMap(({ deeds }) => deeds.map(({ tool }) => tool)))
    const times = `${formatCount(rounds)} times`
    const agents = new Set(sampled.flatMap(({ first }) => first.agentName ?? []))
    const common = {
      tier: 'structure',
      items,
      period,
      count: rounds,
      sample: sampled.map(sampleOfMove).join('\n'),
    } as const
    if (agents.size > 1) return { ...common, ...delegationOf([...agents], rounds) }
    return {
      ...common,
      kind: period === 2 ? 'oscillation' : 'cycle',
      summary:
        period === 2
          ? `Back and forth between the same 2 steps ${times}`
          : `Round the same ${formatCount(period)} steps ${times}`,
      subject: [...tools].sort().slice(0, SAMPLED_MOVES).join(', ') || undefined,
    }
  }
}
