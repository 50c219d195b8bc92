import type { Severity } from '../../detectors/incident.ts'
import type { Finding } from '../../findings/finding.ts'
import type { Pattern } from '../../findings/pattern.ts'
import type { Trend } from '../../findings/trends.ts'
import type { PatternRates } from '../../store/trends.ts'
import type { QueueItem } from '../delivery-queue.ts'

interface Event<Type, Data> {
  /** The idempotency key: the same each time that this event is sent. */
  readonly id: string
  readonly type: Type
  readonly timestamp: string
  /** Where the page shows it. An event that an earlier release queued has none. */
  readonly url?: string
  readonly data: Data
}

export type FindingEvent = Event<'finding.raised' | 'finding.retracted', Finding>

export type ListedFinding = Pick<Finding, 'id' | 'trace_id' | 'severity' | 'time'> & { readonly url: string }

/** The incidents of one pattern that a window held back. It quotes no span, so an erasure need not reach it. */
export interface Summary extends Pattern {
  readonly id: string
  readonly since: string
  readonly until: string
  /** The worst among them. */
  readonly severity: Severity
  readonly count: number
  readonly wasted_tokens: number | null
  readonly wasted_usd: number | null
  readonly waste_estimated: boolean
  /** The worst first. It can be shorter than `count`. */
  readonly findings: readonly ListedFinding[]
  /** The ids of those in earlier summaries that later spans disproved. */
  readonly retracted: readonly string[]
}

export type SummaryEvent = Event<'pattern.summary', Summary>

export interface PatternTrend extends Pattern, Trend, Pick<PatternRates, 'versions'> {
  readonly id: string
  /** One of its latest findings. */
  readonly example: Pick<ListedFinding, 'id' | 'trace_id' | 'url'>
}

export type TrendEvent = Event<'pattern.new' | 'pattern.rising', PatternTrend>

/** The body of a webhook in the `json` format. */
export type WebhookEvent = FindingEvent | SummaryEvent | TrendEvent

export const eventId = (findingId: string, number: number): string => `${findingId}-${number}`

/** `earlier` counts the events of this finding so far, since one that was retracted can be raised again. */
export function eventOf(finding: Finding, earlier: number, url: string): FindingEvent {
  return {
    id: eventId(finding.id, earlier + 1),
    type: finding.status === 'retracted' ? 'finding.retracted' : 'finding.raised',
    timestamp: finding.last_time,
    url,
    data: finding,
  }
}

/** Its place among the events about the same thing, from 1. */
export function numberOf({ id }: Pick<WebhookEvent, 'id'>): number {
  return Number(id.slice(id.lastIndexOf('-') + 1))
}

/** What waits in storage, for any format. */
export type QueuedEvent = WebhookEvent & {
  /** When a newer event first got through while this one failed, in milliseconds since 1970. */
  readonly passed_at?: number
}

export function queueItemFor(event: WebhookEvent): QueueItem {
  const { data } = event
  return { traceId: 'trace_id' in data ? data.trace_id : '', itemId: data.id, payload: JSON.stringify(event) }
}

export function queuedEventIn({ payload }: QueueItem): QueuedEvent {
  return JSON.parse(payload)
}
