import { LRUCache } from 'lru-cache'
import type { Severity } from '../../detectors/incident.ts'
import { announcementFor, mayConcern } from '../../findings/announce.ts'
import type { Finding, FindingChange } from '../../findings/finding.ts'
import { DeliveryQueue, type QueueItem } from '../delivery-queue.ts'
import { WebhookCourier, type WebhookParts } from './courier.ts'
import { eventOf, numberOf, queuedEventIn } from './event.ts'
import type { WebhookSender } from './sender.ts'

export interface WebhookTarget {
  /** The same after a restart, wherever it stands in the list. */
  readonly key: string
  readonly severity: Severity
  readonly sender: WebhookSender
}

/** How far past an event that fails the courier looks. */
const EVENTS_IN_A_READ = 128
const COUNTS_REMEMBERED = 10_000

/** The events for one webhook. Its stored queue also tells which findings it has been sent. */
export class Webhook {
  readonly queue: DeliveryQueue
  private readonly queuePrefix: string
  /** Where reads lag, a look-up would miss the latest events. */
  private readonly latestCounts = new LRUCache<string, number>({ max: COUNTS_REMEMBERED })

  constructor(
    private readonly target: WebhookTarget,
    private readonly parts: WebhookParts,
  ) {
    const { store, node, background } = parts
    this.queuePrefix = `webhooks/${target.key}/`
    this.queue = new DeliveryQueue({
      name: this.queuePrefix + node,
      label: target.sender.label,
      store,
      background,
      maxEntries: EVENTS_IN_A_READ,
      deliver: (entries) => courier.deliver(entries),
    })
    const courier = new WebhookCourier(target.sender, this.queue, parts)
  }

  adopt(node: string): Promise<void> {
    return this.queue.adopt(this.queuePrefix + node)
  }

  /** Queues the events that these changes call for, unless they were queued before a crash or by another process. */
  async announce(changes: readonly FindingChange[]): Promise<void> {
    const { severity } = this.target
    const concerning = changes.map(asWhenRaised).filter((change) => mayConcern(severity, change))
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
    for (const { itemId } of items) this.latestCounts.set(itemId, counts.get(itemId))
  }

  /** How many events each finding has had. */
  private async eventCounts(findings: readonly Finding[]): Promise<Map<string, number>> {
    const { store, background } = this.parts
    const traceIds = new Set(findings.map(({ trace_id }) => trace_id))
    const entries = await background.persist(() => store.outbox.ofTraces(traceIds))
    const counts = new Map(findings.map(({ id }) => [id, this.latestCounts.get(id) ?? 0]))
    for (const entry of entries)
      if (entry.queue.startsWith(this.queuePrefix))
        counts.set(entry.itemId, Math.max(counts.get(entry.itemId) ?? 0, numberOf(queuedEventIn(entry))))
    return counts
  }
}

/**
 * After a crash, a finding that was still to be announced may have been superseded. Its successor counts on that alert,
 * and raises none of its own.
 */
function asWhenRaised(change: FindingChange): FindingChange {
  if (change.finding.status !== 'superseded' || change.change === 'superseded') return change
  return { ...change, finding: { ...change.finding, status: 'active', superseded_by: null } }
}
