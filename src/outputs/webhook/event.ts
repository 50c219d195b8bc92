import type { Finding } from '../../findings/finding.ts'
import type { QueueItem } from '../delivery-queue.ts'

/** The body of a webhook in the `json` format. */
export interface WebhookEvent {
  /** The idempotency key: the same each time that this event is sent. */
  readonly id: string
  readonly type: 'finding.raised' | 'finding.retracted'
  readonly timestamp: string
  readonly data: Finding
}

export const eventId = (findingId: string, number: number): string => `${findingId}-${number}`

/** `earlier` counts the events of this finding so far, since one that was retracted can be raised again. */
export function eventOf(finding: Finding, earlier: number): WebhookEvent {
  return {
    id: eventId(finding.id, earlier + 1),
    type: finding.status === 'retracted' ? 'finding.retracted' : 'finding.raised',
    timestamp: finding.last_time,
    data: finding,
  }
}

/** Its place among its finding's events, from 1. */
export function numberOf({ id, data }: WebhookEvent): number {
  return Number(id.slice(data.id.length + 1))
}

/** What waits in storage, for any format. */
export interface QueuedEvent extends WebhookEvent {
  /** When a newer event first got through while this one failed, in milliseconds since 1970. */
  readonly passed_at?: number
}

export function queuedEventIn({ payload }: QueueItem): QueuedEvent {
  return JSON.parse(payload)
}
