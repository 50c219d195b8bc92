import type { ReportedIncident } from '../incident.ts'
import { ACROSS_AGENTS } from './agents/agent-check.ts'
import { WITHIN_AGENT } from './step-check.ts'

function spanIdsOf({ evidence: { span_ids: ids } }: ReportedIncident): string[] {
  return Array.isArray(ids) ? ids.map(String) : []
}

/**
 * Incidents of different checks that mark a common step are one. The first stands, so that a finding keeps its id,
 * unless one across agents takes in several of the others, or names the delegation behind them.
 */
export function mergeIncidents(incidents: readonly ReportedIncident[]): ReportedIncident[] {
  const ownLoops = new Map<string, ReportedIncident>()
  for (const incident of incidents) {
    if (incident.key === WITHIN_AGENT) for (const id of spanIdsOf(incident)) ownLoops.set(id, incident)
  }
  const takesIn = (incident: ReportedIncident) =>
    new Set(spanIdsOf(incident).flatMap((id) => ownLoops.get(id) ?? [])).size
  const leads = (incident: ReportedIncident) =>
    (incident.evidence.tier === 'structure' && incident.kind === 'delegation') ||
    (incident.key === ACROSS_AGENTS && takesIn(incident) > 1)

  const marked = new Map<string, string | undefined>()
  const kept: ReportedIncident[] = []
  for (const incident of [...incidents.filter(leads), ...incidents.filter((other) => !leads(other))]) {
    const ids = spanIdsOf(incident)
    if (ids.some((id) => marked.has(id) && marked.get(id) !== incident.key)) continue
    for (const id of ids) marked.set(id, incident.key)
    kept.push(incident)
  }
  return kept
}
