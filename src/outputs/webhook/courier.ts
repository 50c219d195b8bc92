import { LRUCache } from 'lru-cache'
import type { Detector } from '../../detectors/detector.ts'
import { SendError } from '../../otlp/send/transport.ts'
import type { OutboxEntry } from '../../store/index.ts'
import { messageOf } from '../../support/errors.ts'
import type { DeliveryQueue, Progress } from '../delivery-queue.ts'
import type { ForwarderParts } from '../forward/parts.ts'
import { eventId, numberOf, type QueuedEvent, queuedEventIn } from './event.ts'
import type { WebhookSender } from './sender.ts'

export interface WebhookParts extends Omit<ForwarderParts, 'sender'> {
  readonly detectors: readonly Detector[]
}

export const SIGNAL = { signal: 'webhooks' } as const

interface Item {
  readonly entry: OutboxEntry
  readonly event: QueuedEvent
}

/** How often an event may go unanswered before a newer one is tried. */
const PATIENCE = 5
const SHORTEST_DELAY_MS = 1000
const LONGEST_DELAY_MS = 3_600_000
const GIVE_UP_AFTER_MS = 3 * 24 * LONGEST_DELAY_MS
const EVENTS_REMEMBERED = 10_000
/** With nothing due, the queue is looked at every few seconds. */
const IDLE_AS_AFTER_FAILURES = 7

/**
 * Posts a queue's events in order. As Standard Webhooks asks, every answer but 2xx is tried again, and 410 stops it.
 * An event that fails while a newer one gets through goes to the back, is tried ever more rarely, and is dropped after
 * three days. While nothing gets through, nothing is dropped.
 */
export class WebhookCourier {
  private readonly attempts = new LRUCache<string, { failures: number; dueAt: number }>({ max: EVENTS_REMEMBERED })
  private failuresInARow = 0
  private gone: SendError | undefined

  constructor(
    private readonly sender: WebhookSender,
    private readonly queue: DeliveryQueue,
    private readonly parts: WebhookParts,
  ) {}

  /** It settles one event in a turn, so that a crash repeats one at most. */
  async deliver(entries: readonly OutboxEntry[]): Promise<Progress> {
    const items = entries.map((entry) => ({ entry, event: queuedEventIn(entry) }))
    const due = items.filter((item) => this.isDue(item, items))
    const [oldest, ...newer] = due
    if (!oldest) {
      await this.queue.idle(IDLE_AS_AFTER_FAILURES)
      return this.queue.hasMoreThan(entries) ? { count: entries.length, deferred: entries } : { count: 0 }
    }
    let settled: Item | undefined = (await this.settle(oldest)) ? oldest : undefined
    if (!settled && this.failuresOf(oldest) >= PATIENCE) {
      const [next] = newer.sort((a, b) => this.failuresOf(a) - this.failuresOf(b))
      if (next && (await this.settle(next))) settled = next
    }
    if (settled) return this.progressPast(settled, items)
    const hasUntried = due.some((item) => this.failuresOf(item) < PATIENCE)
    const failures = ++this.failuresInARow
    await (hasUntried ? this.queue.backOff(failures) : this.queue.idle(failures))
    return !hasUntried && this.queue.hasMoreThan(entries) ? { count: entries.length, deferred: entries } : { count: 0 }
  }

  private progressPast(settled: Item, items: readonly Item[]): Progress {
    const passed = items.slice(0, items.indexOf(settled))
    const deferred = passed.map(({ entry, event }) => {
      const passedAt = event.passed_at ?? (this.attempts.has(event.id) ? Date.now() : undefined)
      return { ...entry, payload: JSON.stringify({ ...event, passed_at: passedAt }) }
    })
    return { count: passed.length + 1, deferred }
  }

  private failuresOf({ event }: Item): number {
    return this.attempts.get(event.id)?.failures ?? 0
  }

  /** A finding's events keep their order, so that no retraction comes before what it retracts. */
  private isDue({ entry, event }: Item, all: readonly Item[]): boolean {
    if ((this.attempts.get(event.id)?.dueAt ?? 0) > Date.now()) return false
    if (this.attempts.has(eventId(entry.itemId, numberOf(event) - 1))) return false
    return !all.some((other) => other.entry.itemId === entry.itemId && numberOf(other.event) < numberOf(event))
  }

  /** One attempt. True if the event was taken, or is dropped. */
  private async settle(item: Item): Promise<boolean> {
    const { passed_at: passedAt, ...event } = item.event
    const { metrics, background } = this.parts
    if (this.gone) return this.drop(item, this.gone)
    try {
      await this.sender.send(event)
    } catch (cause) {
      background.signal.throwIfAborted()
      const error = cause instanceof SendError ? cause : new SendError(messageOf(cause), 'bad_data')
      metrics.add('forwardFailures', 1, SIGNAL)
      if (error.fault === 'no_route') this.gone = error
      const age = passedAt === undefined ? undefined : Date.now() - passedAt
      if (this.gone || (age ?? 0) > GIVE_UP_AFTER_MS) return this.drop(item, error)
      this.attempts.set(event.id, {
        // A refusal is an answer, so the next event need not wait to see if this is an outage.
        failures: this.failuresOf(item) + (error.retryable ? 1 : PATIENCE),
        dueAt: age === undefined ? 0 : Date.now() + Math.min(LONGEST_DELAY_MS, Math.max(SHORTEST_DELAY_MS, age)),
      })
      await this.queue.noteFailure(error)
      return false
    }
    metrics.add('forwardSent', 1, SIGNAL)
    this.attempts.delete(event.id)
    this.failuresInARow = 0
    this.queue.noteSuccess()
    return true
  }

  private async drop({ entry: { traceId, itemId }, event }: Item, { message }: SendError): Promise<true> {
    const { store, metrics, background } = this.parts
    const reason = `${this.sender.label}: ${message}`
    await background.persist(() => store.setAside.add([{ stage: 'webhook', traceId, itemId, reason }]))
    this.attempts.delete(event.id)
    metrics.add('forwardRejected', 1, SIGNAL)
    return true
  }
}
