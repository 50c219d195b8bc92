import { defineDetector } from '../detector.ts'
import type { ReportedIncident } from '../incident.ts'
import { SEVERITIES } from '../incident.ts'
import { KINDS } from './kinds.ts'
import { startModelCheck } from './model-check.ts'
import { optionsSchema } from './options.ts'
import { startTextCheck } from './text-check.ts'

export const promptInjection = defineDetector({
  name: 'prompt_injection',
  description: 'Finds orders planted in user input, tool results and documents, and tells whether the agent obeyed.',
  needs: 'the text of user messages, tool results or retrieved documents',
  kinds: KINDS,
  options: optionsSchema,
  tunables: [
    { option: 'warning_score', quietest: 6 },
    { option: 'model_probability', quietest: 0.99 },
  ],
  checks: [
    { scope: 'agent', tier: 'text', start: startTextCheck },
    { scope: 'agent', tier: 'model', start: startModelCheck },
  ],
  merge: oneForEachText,
})

/** A planted text that both checks saw, or that several agents read, is one incident: the worst of them stands. */
function oneForEachText(incidents: readonly ReportedIncident[]): ReportedIncident[] {
  const worst = new Map<string | undefined, ReportedIncident>()
  for (const incident of incidents) {
    const rival = worst.get(incident.key)
    if (!rival || outranks(incident, rival)) worst.set(incident.key, incident)
  }
  return [...worst.values()]
}

function outranks(a: ReportedIncident, b: ReportedIncident): boolean {
  const lead = SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)
  return lead === 0 ? a.onset.endNs < b.onset.endNs : lead > 0
}
