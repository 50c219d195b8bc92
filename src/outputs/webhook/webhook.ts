import type { Severity } from '../../detectors/incident.ts'
import { announcementFor, mayConcern } from '../../findings/announce.ts'
import type { Finding, FindingChange } from '../../findings/finding.ts'
import { SendError } from '../../otlp/send/transport.ts'
import type { OutboxEntry } from '../../store/index.ts'
import { DeliveryQueue, type QueueItem } from '../delivery-queue.ts'
import type { ForwarderParts } from '../forward/send.ts'
import { eventOf, type WebhookEvent } from './event.ts'
import type { WebhookSender } from './sender.ts'

export type WebhookParts = Omit<ForwarderParts, 'sender'>

export interface WebhookTarget {
  /** The same after a restart, wherever it stands in the list. */
  readonly key: string
  readonly severity: Severity
  readonly sender: WebhookSender
}

export const SIGNAL = { signal: 'webhooks' } as const

/** The events for one webhook. Its stored queue also tells which findings it has been sent. */
export class Webhook {
  readonly queue: DeliveryQueue
  private readonly queuePrefix: string

  constructor(
    private readonly target: WebhookTarget,
    private readonly parts: WebhookParts,
  ) {
    const { store, node, background } = parts
    this.queuePrefix = `webhooks/${target.key}/`
    const deliver = (entries: readonly OutboxEntry[]) => this.deliver(entries)
    // One at a time, so that a crash repeats one at most.
    this.queue = new DeliveryQueue({ name: this.queuePrefix + node, store, background, maxEntries: 1, deliver })
  }

  adopt(node: string): Promise<void> {
    return this.queue.adopt(this.queuePrefix + node)
  }

  /** Queues the events that these changes call for, unless they were queued before a crash or by another process. */
  async announce(changes: readonly FindingChange[]): Promise<void> {
    const { severity } = this.target
    const concerning = changes.filter((change) => mayConcern(severity, change))
    if (concerning.length === 0) return
    const { store, background } = this.parts
    const traceIds = concerning.flatMap(({ finding }) => [
      finding.onset_trace_id,
      finding.trace_id,
      finding.last_trace_id,
    ])
    const stored = await background.persist(() => store.findings.ofTraces(traceIds))
    const related = [...stored, ...changes.map(({ finding }) => finding)]
    const counts = await this.eventCounts(related)
    // A finding's events are raised, retracted, raised and so on.
    const listener = { severity, hasHeard: (id: string) => (counts.get(id) ?? 0) % 2 === 1 }
    const items: QueueItem[] = []
    for (const change of concerning) {
      const finding = announcementFor(listener, change, related)
      if (!finding) continue
      const earlier = counts.get(finding.id) ?? 0
      counts.set(finding.id, earlier + 1)
      items.push({ traceId: finding.trace_id, itemId: finding.id, payload: JSON.stringify(eventOf(finding, earlier)) })
    }
    await this.queue.append(items)
  }

  /** How many events each finding has had. */
  private async eventCounts(findings: readonly Finding[]): Promise<Map<string, number>> {
    const { store, background } = this.parts
    const traceIds = new Set(findings.map(({ trace_id }) => trace_id))
    const entries = await background.persist(() => store.outbox.ofTraces(traceIds))
    const own = entries.filter(({ queue }) => queue.startsWith(this.queuePrefix))
    const findingOfEvent = new Map(own.map((entry) => [eventIn(entry).id, entry.itemId]))
    const counts = new Map<string, number>()
    for (const id of findingOfEvent.values()) counts.set(id, (counts.get(id) ?? 0) + 1)
    return counts
  }

  private async deliver(entries: readonly OutboxEntry[]): Promise<number> {
    const { metrics, background } = this.parts
    const { sender } = this.target
    for (const event of entries.map(eventIn)) {
      const attempt = () =>
        sender.send(event).catch((error) => {
          if (error instanceof SendError && !error.retryable) return error
          throw error
        })
      const refusal = await this.queue.untilTaken(sender.label, attempt, (error) => {
        metrics.add('forwardFailures', 1, SIGNAL)
        return error instanceof SendError ? error.retryAfterMs : undefined
      })
      metrics.add(refusal ? 'forwardRejected' : 'forwardSent', 1, SIGNAL)
      if (refusal)
        background.logger.error(`An event was refused by ${sender.label}, and is not sent again.`, {
          finding: event.data.id,
          cause: refusal.message,
        })
    }
    return entries.length
  }
}

function eventIn({ payload }: OutboxEntry): WebhookEvent {
  return JSON.parse(payload)
}
