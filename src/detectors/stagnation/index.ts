import { type Context, defineDetector, type Processor } from '../detector.ts'
import type { ReportedIncident } from '../incident.ts'
import { DriftSeries } from './drift-series.ts'
import { type StagnationOptions, stagnationOptions } from './options.ts'

function checkSteps(context: Context<StagnationOptions>): Processor<void> {
  const series = new DriftSeries(context)
  return {
    onOperation(operation) {
      series.spend(operation)
      if (operation.kind !== 'agent') series.add(operation)
    },
  }
}

/** Where each iteration is an invocation of its own, the scores are on the agents' spans. */
function checkInvocations(context: Context<StagnationOptions>): Processor<void> {
  const seriesByAgent = new Map<string, DriftSeries>()
  return {
    onAgentEnd({ operation, steps }) {
      if (operation.signals?.driftScore === undefined) return
      const name = `${operation.service}\n${operation.agentName ?? operation.name}`
      const series = seriesByAgent.get(name) ?? new DriftSeries(context)
      seriesByAgent.set(name, series)
      for (const span of [...steps.map(({ first }) => first), operation]) series.spend(span)
      series.add(operation)
    },
  }
}

/** An agent's span may repeat the scores of its steps, which then tell of the same stall. */
function dropEchoes(incidents: readonly ReportedIncident[]): ReportedIncident[] {
  const ofSteps = incidents.filter(({ onset }) => onset.kind !== 'agent')
  const echoes = (outer: ReportedIncident) =>
    ofSteps.some(({ onset, at }) => onset.startNs <= outer.at.endNs && at.endNs >= outer.onset.startNs)
  return incidents.filter((incident) => incident.onset.kind !== 'agent' || !echoes(incident))
}

export const stagnation = defineDetector({
  name: 'stagnation',
  description: 'An agent keeps working, but comes no closer to its goal.',
  needs: 'spanwatch.drift_score on the spans',
  family: 'repetition',
  links: [{ follows: ['no_progress'], leadsTo: ['no_progress'] }],
  kinds: {
    no_drift: {
      description: 'The distance from the goal has stopped changing.',
      advice: 'These steps have no effect on the goal. Have the agent plan anew, or stop it.',
    },
    diminishing_returns: {
      description: 'Step after step, the distance from the goal falls by next to nothing, or grows.',
      advice: 'More of the same will not pay. Accept the result so far, or change the approach.',
    },
  },
  options: stagnationOptions,
  tunables: [
    { option: 'no_drift_scores', kinds: ['no_drift'], quietest: 12 },
    { option: 'diminishing_scores', kinds: ['diminishing_returns'], quietest: 12 },
  ],
  checks: [
    { scope: 'agent', tier: 'text', start: checkSteps },
    { scope: 'run', tier: 'text', start: checkInvocations },
  ],
  merge: dropEchoes,
})
