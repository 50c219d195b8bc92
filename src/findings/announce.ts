import type { Severity } from '../detectors/incident.ts'
import { alertsAt, type Finding, type FindingChange } from './finding.ts'

/** A listener who hears of each incident once, and of its retraction. */
export interface Listener {
  readonly severity: Severity
  /** Whether it was told of this finding, and not since of its retraction. */
  hasHeard(findingId: string): boolean
}

/** Whether a change can be worth telling, whatever the listener has heard. */
export function mayConcern(severity: Severity, change: FindingChange): boolean {
  return change.change === 'retracted' || alertsAt(severity, change)
}

/**
 * What to tell a listener of a change, if anything. A retraction bears the id that the listener knows, which differs
 * where a late span moved the incident's start. `related` holds the run's findings, in every status.
 */
export function announcementFor(
  listener: Listener,
  change: FindingChange,
  related: readonly Finding[],
): Finding | undefined {
  const { finding } = change
  if (!mayConcern(listener.severity, change)) return undefined
  const heardAs = [...lineageOf(finding, related)].find((id) => listener.hasHeard(id))
  if (change.change === 'retracted') return heardAs === undefined ? undefined : { ...finding, id: heardAs }
  return heardAs === undefined ? finding : undefined
}

/** The ids of a finding and of those that it took over from. */
export function lineageOf(finding: Finding, related: readonly Finding[]): Set<string> {
  const ids = new Set([finding.id])
  // The loop reaches the ids that it adds.
  for (const id of ids) for (const other of related) if (other.superseded_by === id) ids.add(other.id)
  return ids
}
