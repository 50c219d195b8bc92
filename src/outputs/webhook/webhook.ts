import { LRUCache } from 'lru-cache'
import type { Finding, FindingChange } from '../../findings/finding.ts'
import { DeliveryQueue } from '../delivery-queue.ts'
import { WebhookCourier, type WebhookParts } from './courier.ts'
import { eventOf, numberOf, queuedEventIn } from './event.ts'
import { Grouping, heldEventIn, type Offer } from './grouping.ts'
import { Interest } from './interest.ts'
import type { WebhookSender } from './sender.ts'
import { groupSecondsOf, type WebhookSettings } from './settings.ts'
import { TrendWatch } from './trend-watch.ts'

export interface WebhookTarget {
  /** The same after a restart, wherever it stands in the list. */
  readonly key: string
  readonly settings: WebhookSettings
  readonly sender: WebhookSender
}

/** A finding's events so far. They are raised, retracted, raised and so on. */
interface Told {
  readonly count: number
  /** Whether the last was held back for a summary. */
  readonly wasHeld: boolean
}

/** How far past an event that fails the courier looks. */
const EVENTS_IN_A_READ = 128
const FINDINGS_REMEMBERED = 10_000
const UNTOLD: Told = { count: 0, wasHeld: false }

/** The events for one webhook. What is stored of them also tells which findings it has been sent. */
export class Webhook {
  readonly queue: DeliveryQueue
  private readonly interest: Interest
  private readonly grouping: Grouping
  private readonly trends: TrendWatch | undefined
  private readonly hearsOfIncidents: boolean
  private readonly queuePrefix: string
  private readonly heldPrefix: string
  /** Where reads lag, a look-up would miss the latest events. */
  private readonly toldLately = new LRUCache<string, Told>({ max: FINDINGS_REMEMBERED })

  constructor(
    { key, settings, sender }: WebhookTarget,
    private readonly parts: WebhookParts,
  ) {
    const { store, node, background } = parts
    this.queuePrefix = `webhooks/${key}/`
    this.heldPrefix = `grouped/${key}/`
    this.queue = new DeliveryQueue({
      name: this.queuePrefix + node,
      label: sender.label,
      store,
      background,
      maxEntries: EVENTS_IN_A_READ,
      deliver: (entries) => courier.deliver(entries),
    })
    const courier = new WebhookCourier(sender, this.queue, parts)
    this.interest = new Interest(settings, parts.detectors)
    this.grouping = new Grouping(this.heldPrefix + node, groupSecondsOf(settings) * 1000, this.queue, parts)
    this.hearsOfIncidents = settings.triggers.includes('incident')
    if (settings.triggers.some((trigger) => trigger !== 'incident'))
      this.trends = new TrendWatch(key, settings, this.queue, parts)
  }

  async open(): Promise<void> {
    await this.queue.open()
    await this.grouping.open()
    await this.trends?.open()
  }

  async adopt(node: string): Promise<void> {
    await this.queue.adopt(this.queuePrefix + node)
    await this.grouping.adopt(this.heldPrefix + node)
    await this.trends?.adopt(node)
  }

  notePublished(queuedUntil: number): void {
    this.trends?.notePublished(queuedUntil)
  }

  mayConcern(change: FindingChange): boolean {
    return this.interest.mayConcern(asWhenRaised(change))
  }

  /** Queues the events that these changes call for, unless they were queued before a crash or by another process. */
  async announce(changes: readonly FindingChange[]): Promise<void> {
    const concerning = changes.filter((change) => this.mayConcern(change)).map(asWhenRaised)
    await this.trends?.note(concerning.flatMap(({ finding }) => (finding.status === 'active' ? finding : [])))
    if (concerning.length === 0 || !this.hearsOfIncidents) return
    const { store, background, links } = this.parts
    const traceIds = concerning.flatMap(({ finding }) => [
      finding.onset_trace_id,
      finding.trace_id,
      finding.last_trace_id,
    ])
    const stored = await background.persist(() => store.findings.ofTraces(traceIds))
    const related = [...stored, ...changes.map(({ finding }) => finding)]
    const told = await this.toldOf(related)
    const hasHeard = (id: string): boolean => (told.get(id) ?? UNTOLD).count % 2 === 1
    const offers: Offer[] = []
    for (const change of concerning) {
      const finding = this.interest.announcementFor(change, related, hasHeard)
      if (!finding) continue
      const { count, wasHeld } = told.get(finding.id) ?? UNTOLD
      told.set(finding.id, { count: count + 1, wasHeld: false })
      offers.push({ event: eventOf(finding, count, links.toFinding(finding)), followsHeld: wasHeld })
    }
    const held = await this.grouping.offer(offers)
    for (const { event } of offers)
      this.toldLately.set(event.data.id, { count: numberOf(event), wasHeld: held.has(event) })
  }

  /** By finding id. */
  private async toldOf(findings: readonly Finding[]): Promise<Map<string, Told>> {
    const { store, background } = this.parts
    const traceIds = new Set(findings.map(({ trace_id }) => trace_id))
    const entries = await background.persist(() => store.outbox.ofTraces(traceIds))
    const told = new Map(findings.map(({ id }) => [id, this.toldLately.get(id) ?? UNTOLD]))
    for (const entry of entries) {
      const held = entry.queue.startsWith(this.heldPrefix) ? heldEventIn(entry) : undefined
      const event = entry.queue.startsWith(this.queuePrefix) ? queuedEventIn(entry) : held
      if (event && numberOf(event) > (told.get(entry.itemId) ?? UNTOLD).count)
        told.set(entry.itemId, { count: numberOf(event), wasHeld: held !== undefined })
    }
    return told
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
