import type { Finding } from '../../findings/finding.ts'
import { type Pattern, patternKey, patternOf } from '../../findings/pattern.ts'
import type { OutboxEntry } from '../../store/index.ts'
import { digest } from '../../support/hash.ts'
import { DAY_MS } from '../../support/time.ts'
import type { DeliveryQueue } from '../delivery-queue.ts'
import { WaitingList } from '../waiting-list.ts'
import type { WebhookParts } from './courier.ts'
import { eventId, queueItemFor, type TrendEvent } from './event.ts'
import type { WebhookSettings } from './settings.ts'

const LIST_PREFIX = 'trends/'
const LOOK_INTERVAL_MS = 1000
const LEAST_REST_MS = 10_000
/** A look reads a week of runs, so it gets no more than a twentieth of the time. */
const REST_FACTOR = 20

const keyOf = (pattern: Pattern): string => digest(patternKey(pattern))

/**
 * Tells one webhook of patterns that are new or rising. It looks only at those that have just had an incident here, so
 * runs that were imported raise nothing by themselves.
 */
export class TrendWatch {
  private readonly list: WaitingList
  /** Incidents since the last look. The payload is the pattern's key. */
  private readonly waiting: OutboxEntry[] = []
  /** Those whose run's summary is not stored yet, so that a look would not count them. */
  private unpublished: { readonly entries: readonly OutboxEntry[]; readonly notedAt: number }[] = []
  private restUntil = 0

  constructor(
    private readonly key: string,
    private readonly settings: Pick<WebhookSettings, 'triggers' | 'min_severity' | 'only'>,
    private readonly queue: DeliveryQueue,
    private readonly parts: WebhookParts,
  ) {
    this.list = new WaitingList(this.listOf(parts.node), parts.store, parts.background)
  }

  async open(): Promise<void> {
    for (const entry of await this.list.open()) this.waiting.push(entry)
    // What a crash cut short is being checked again.
    if (this.waiting.length > 0) this.restUntil = performance.now() + LEAST_REST_MS
    this.parts.background.every(LOOK_INTERVAL_MS, () => this.lookIfDue())
  }

  async adopt(node: string): Promise<void> {
    const adopted = await this.list.adopt(this.listOf(node))
    this.waiting.push(...adopted)
  }

  async note(findings: readonly Finding[]): Promise<void> {
    const fresh = new Map(findings.map((finding) => [keyOf(finding), finding]))
    const items = [...fresh].map(([payload, { trace_id, id }]) => ({ traceId: trace_id, itemId: id, payload }))
    const entries = await this.list.add(items)
    if (entries.length > 0) this.unpublished.push({ entries, notedAt: performance.now() })
  }

  notePublished(queuedUntil: number): void {
    for (const { entries, notedAt } of this.unpublished) if (notedAt <= queuedUntil) this.waiting.push(...entries)
    this.unpublished = this.unpublished.filter(({ notedAt }) => notedAt > queuedUntil)
  }

  private listOf(node: string): string {
    return `${LIST_PREFIX}${this.key}/${node}`
  }

  private async lookIfDue(): Promise<void> {
    const startedAt = performance.now()
    if (this.waiting.length === 0 || startedAt < this.restUntil) return
    const due = [...this.waiting]
    this.restUntil = startedAt + LEAST_REST_MS
    await this.look(new Map(due.map((entry) => [entry.payload, entry])))
    await this.list.remove(due)
    this.waiting.splice(0, due.length)
  }

  /** A trend is told once, and again only after a day in which it was not seen. Processes share that memory. */
  private async look(latest: ReadonlyMap<string, OutboxEntry>): Promise<void> {
    const { store, background, links } = this.parts
    const { triggers, min_severity: minSeverity, only } = this.settings
    const { service: _service, detector: _detector, ...anyOf } = only
    const now = Date.now()
    const rates = await background.persist(async () => {
      const startedAt = performance.now()
      const read = await store.trends.rates({ until: now, minSeverity, anyOf, withoutDismissed: true })
      this.restUntil = Math.max(this.restUntil, startedAt + REST_FACTOR * (performance.now() - startedAt))
      return read
    })
    const checkpoint = LIST_PREFIX + this.key
    const saved: Record<string, number> = JSON.parse(
      (await background.persist(() => store.checkpoints.getText(checkpoint))) ?? '{}',
    )
    const seenAt = new Map(Object.entries(saved).filter(([, time]) => time > now - DAY_MS))
    const events: TrendEvent[] = []
    for (const { trend, ...pattern } of rates) {
      const incident = latest.get(keyOf(pattern))
      if (!trend || !incident) continue
      const holding = (['rising', 'new'] as const).filter(
        (trigger) => triggers.includes(trigger) && trend[`is_${trigger}`],
      )
      const news = holding.find((trigger) => !seenAt.has(`${trigger} ${incident.payload}`))
      for (const trigger of holding) seenAt.set(`${trigger} ${incident.payload}`, now)
      if (!news) continue
      // Whoever tells it again today, after a crash or in another process, gives it the same id.
      const id = digest(`${news} ${incident.payload} ${Math.floor(now / DAY_MS)}`)
      const example = { id: incident.itemId, trace_id: incident.traceId }
      events.push({
        id: eventId(id, 1),
        type: `pattern.${news}`,
        timestamp: new Date(now).toISOString(),
        url: links.toPattern(pattern),
        data: {
          id,
          ...patternOf(pattern),
          ...trend,
          versions: pattern.versions,
          example: { ...example, url: links.toFinding(example) },
        },
      })
    }
    await this.queue.append(events.map(queueItemFor))
    if (seenAt.size > 0)
      await background.persist(() => store.checkpoints.set(checkpoint, JSON.stringify(Object.fromEntries(seenAt))))
  }
}
