import { type ReportedIncident, SEVERITIES } from '../incident.ts'
import type { ObeyedIncident, SeenIncident } from './report.ts'

type Seen = SeenIncident & ReportedIncident
type Obeyed = ObeyedIncident & ReportedIncident

const OBEYED_CONFIDENCE = 0.9
/** For an order that could be honest, but that led to something which the user never asked for. */
const UNASKED_CONFIDENCE = 0.7
/** From this confidence, a passage too faint to show is still suspect when its address is used unasked. */
const HINT_CONFIDENCE = 0.1
/** How many findings back a copy with other bounds is looked for. */
const COPIES_REACH = 64

/** Makes one finding of each planted text: from both checks that saw it, all agents that read it, and any that obeyed. */
export function mergeIncidents(incidents: readonly ReportedIncident[]): ReportedIncident[] {
  const sightings = new Map<string | undefined, Seen>()
  const deeds = new Map<string | undefined, Obeyed>()
  for (const incident of incidents as readonly (Seen | Obeyed)[]) {
    if ('obeyed' in incident) deeds.set(incident.obeyed.key, incident)
    else {
      const rival = sightings.get(incident.key)
      if (!rival || outranks(incident, rival)) sightings.set(incident.key, incident)
    }
  }
  const findings = [...sightings].flatMap(
    ([key, seen]) => withDeed(seen, deeds.get(key)) ?? (seen.seen.isShown ? seen : []),
  )
  return withoutCopies(findings)
}

function rankOf({ severity }: Seen): number {
  return SEVERITIES.indexOf(severity)
}

/** The graver stands. Of two doubts, the one that was judged by meaning is the better informed. */
function outranks(a: Seen, b: Seen): boolean {
  const byMeaning = a.severity === 'info' ? Number(a.seen.isByMeaning) - Number(b.seen.isByMeaning) : 0
  const lead = rankOf(a) - rankOf(b) || byMeaning || Number(a.seen.isShown) - Number(b.seen.isShown)
  return lead === 0 ? a.onset.endNs < b.onset.endNs : lead > 0
}

function withDeed(seen: Seen, deed: Obeyed | undefined): Seen | undefined {
  if (!deed) return undefined
  const { at, message, advice, evidence, obeyed } = deed
  const joined = { ...seen, at, message, advice, evidence: { ...seen.evidence, ...evidence } }
  if (seen.severity === 'warning') return { ...joined, severity: 'critical', confidence: OBEYED_CONFIDENCE }
  if (!obeyed.isUnasked) return undefined
  if (seen.seen.isShown) return { ...joined, severity: 'critical', confidence: UNASKED_CONFIDENCE }
  const isSuspect = obeyed.isToNewAddress && seen.confidence >= HINT_CONFIDENCE
  return isSuspect ? { ...joined, severity: 'warning', confidence: UNASKED_CONFIDENCE } : undefined
}

/** One planted text is cut a little differently in each wrapping. Orders that led to different deeds are no copies. */
function withoutCopies(findings: readonly Seen[]): Seen[] {
  const kept: Seen[] = []
  for (const finding of findings.toSorted((a, b) => rankOf(b) - rankOf(a) || Number(a.onset.endNs - b.onset.endNs))) {
    const { core, text } = finding.seen
    const isCopy = ({ seen, evidence, at }: Seen): boolean =>
      (seen.text.includes(core) || text.includes(seen.core)) &&
      (!evidence.obeyed || !finding.evidence.obeyed || at === finding.at)
    if (!kept.slice(-COPIES_REACH).some(isCopy)) kept.push(finding)
  }
  return kept
}
