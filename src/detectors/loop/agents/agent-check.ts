import { stepText } from '../../../annotations/step-text.ts'
import { excerpt, formatCount } from '../../../support/text.ts'
import type { Context, Processor } from '../../detector.ts'
import { Incidents } from '../incidents.ts'
import type { LoopOptions } from '../options.ts'
import { type Cycle, Rounds } from '../rules/rounds.ts'
import type { Sighting } from '../rules/rule.ts'
import { delegationOf } from '../rules/samples.ts'
import { Handoffs } from './handoffs.ts'
import { type Invocation, InvocationReader } from './invocations.ts'

export const ACROSS_AGENTS = 'agents'
const SAMPLED_TURNS = 4

export function namesOf(invocations: readonly Invocation[]): string[] {
  return [...new Set(invocations.map(({ agent }) => excerpt(agent)))]
}

function sightingOf(
  { items, period, rounds: count }: Cycle<Invocation>,
  options: LoopOptions,
): Sighting<Invocation> | undefined {
  if (period === 1 && count < options.repeats) return undefined
  const round = items.slice(0, Math.min(period, SAMPLED_TURNS))
  const names = namesOf(round)
  const said = ({ steps: [step], speech }: Invocation) => (step ? stepText(step) : speech) ?? ''
  const sample = round.map((turn) => excerpt(`${turn.agent}: ${said(turn)}`)).join('\n')
  const times = `${formatCount(count)} times`
  const common = { items, period, count, sample }
  if (names.length > 1) return { ...common, tier: 'structure', ...delegationOf(names, count) }
  const subject = round[0]?.steps.flatMap(({ calls }) => calls)[0]?.name
  if (period === 1) {
    return {
      ...common,
      kind: 'spinning',
      tier: 'hash',
      subject,
      summary: `Invoked ${times} with no new input and the same outcome`,
    }
  }
  const summary = `Invoked with no new input, and went round the same ${formatCount(period)} outcomes ${times}`
  return { ...common, kind: period === 2 ? 'oscillation' : 'cycle', tier: 'structure', subject, summary }
}

/** Loops that no one agent's history shows: agents that take turns, and one that is invoked again and again. */
export function checkAgents(context: Context<LoopOptions>): Processor<void> {
  const { options } = context
  const reader = new InvocationReader(context)
  const rounds = new Rounds<Invocation>(options.cycles)
  const incidents = new Incidents(context, ACROSS_AGENTS)
  const handoffs = new Handoffs(context)
  const handoffIncidents = new Incidents(context, 'handoffs')
  return {
    onOperation(operation) {
      reader.observe(operation)
      const handoff = operation.kind === 'model' ? handoffs.add(operation) : undefined
      if (handoff) handoffIncidents.add(handoff.marker, handoff.sighting)
    },
    onAgentEnd(run) {
      const turn = reader.read(run)
      if (!turn) return
      // A turn that only repeats itself did no new work, so someone else did, between the turns.
      const othersWorked = turn.followsNewWork && turn.lastNews < turn.position
      if (turn.startsAfresh || othersWorked) rounds.reset()
      const cycle = rounds.add(turn, turn.signature)
      incidents.add(turn, cycle && sightingOf(cycle, options))
    },
  }
}
