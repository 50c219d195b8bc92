import type { Finding } from '../../findings/finding.ts'

/** The body of a webhook in the `json` format, and what waits in storage for any format. */
export interface WebhookEvent {
  /** The idempotency key: the same each time that this event is sent. */
  readonly id: string
  readonly type: 'finding.raised' | 'finding.retracted'
  readonly timestamp: string
  readonly data: Finding
}

/** `earlier` counts the events of this finding so far, since one that was retracted can be raised again. */
export function eventOf(finding: Finding, earlier: number): WebhookEvent {
  return {
    id: `${finding.id}-${earlier + 1}`,
    type: finding.status === 'retracted' ? 'finding.retracted' : 'finding.raised',
    timestamp: finding.last_time,
    data: finding,
  }
}
