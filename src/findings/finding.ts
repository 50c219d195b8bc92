import { type Json, SEVERITIES, type Severity } from '../detectors/detector.ts'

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
  readonly count: number
  readonly evidence: { readonly [key: string]: Json | undefined }
  readonly wasted_tokens: number | null
  readonly wasted_usd: number | null
}

export interface FindingChange {
  readonly finding: Finding
  /** `escalated`: its severity rose. `updated`: anything else about it changed. */
  readonly change: 'new' | 'escalated' | 'updated' | 'retracted' | 'superseded'
  /** Whether this is news: false for updates, for a successor, and for an incident that has already alerted. */
  readonly alert: boolean
}

export function severityRank(severity: Severity): number {
  return SEVERITIES.indexOf(severity)
}
