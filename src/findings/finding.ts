import type { Fields } from '../detectors/evidence.ts'
import type { Severity } from '../detectors/incident.ts'
import { SEVERITIES } from '../detectors/incident.ts'
import type { Dimensions } from './dimensions.ts'

/** `retracted`: later spans disproved it. `superseded`: a late span moved its start, and another finding took over. */
export type FindingStatus = 'active' | 'retracted' | 'superseded'

/** A finding as users see it: these are the JSON fields and the columns of the `findings` view. */
export interface Finding {
  readonly id: string
  /** Rises with each change. */
  readonly revision: number
  readonly status: FindingStatus
  /** The id of the finding that took over, or null. */
  readonly superseded_by: string | null
  /** The end of its span, in ISO 8601 with milliseconds. */
  readonly time: string
  /** The start of the span at which the incident began. */
  readonly onset_time: string
  /** The end of the last span that showed it. */
  readonly last_time: string
  readonly detector: string
  readonly kind: string
  readonly severity: Severity
  readonly confidence: number
  readonly message: string
  readonly advice: string
  /** With `span_id`: the span at which it was first detectable. */
  readonly trace_id: string
  readonly span_id: string
  readonly onset_trace_id: string
  readonly onset_span_id: string
  readonly last_trace_id: string
  readonly last_span_id: string
  readonly conversation_id: string | null
  readonly service: string
  readonly agent: string | null
  readonly subject: string | null
  /** Those of its trace, as far as they are known. One that arrives later makes a new revision. */
  readonly dimensions: Dimensions
  readonly count: number
  readonly evidence: Fields
  readonly wasted_tokens: number | null
  readonly wasted_usd: number | null
  /** Whether any of the waste was counted from text, or is a saving that might have been made. */
  readonly waste_estimated: boolean
}

export interface FindingChange {
  readonly finding: Finding
  /** `escalated`: its severity rose. `updated`: anything else about it changed. */
  readonly change: 'new' | 'escalated' | 'updated' | 'retracted' | 'superseded'
  /** Its revision before this one, or else the finding that it takes over from. */
  readonly previous?: Finding
  /** The worst severity at which the incident has alerted: as this finding, its forerunner, or another detector's. */
  readonly alertedAt?: Severity
  /** A user muted its pattern: it is stored, and alerts nobody. */
  readonly muted?: boolean
}

/** Whether the incident is worse than it has ever alerted as, or is withdrawn. */
export function isNews({ finding, change, alertedAt, muted }: FindingChange): boolean {
  if (muted) return false
  if (change === 'retracted') return true
  return finding.status === 'active' && !isAtLeast(alertedAt, finding.severity)
}

/** Whether to tell a listener who wants to hear of each incident once, when it gets as bad as `severity`. */
export function alertsAt(severity: Severity, { finding, change, alertedAt, muted }: FindingChange): boolean {
  if (muted) return false
  if (change === 'retracted') return isAtLeast(finding.severity, severity)
  return finding.status === 'active' && isAtLeast(finding.severity, severity) && !isAtLeast(alertedAt, severity)
}

export function isAtLeast(severity: Severity | null | undefined, floor: Severity): boolean {
  return severity !== undefined && severity !== null && severityRank(severity) >= severityRank(floor)
}

export function worstSeverity(findings: readonly Pick<Finding, 'severity'>[]): Severity | undefined {
  return SEVERITIES.findLast((severity) => findings.some((finding) => finding.severity === severity))
}

export function severityRank(severity: Severity): number {
  return SEVERITIES.indexOf(severity)
}
