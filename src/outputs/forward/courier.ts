import { LRUCache } from 'lru-cache'
import { type Payloads, SendError } from '../../otlp/send/sender.ts'
import type { OutboxEntry } from '../../store/index.ts'
import { messageOf } from '../../support/errors.ts'
import type { DeliveryQueue, Progress } from '../delivery-queue.ts'
import { BatchSize } from './batch-size.ts'
import type { ForwarderParts } from './parts.ts'

type StoredSignal = 'traces' | 'logs'

export interface Item<Kind extends StoredSignal> {
  readonly entry: OutboxEntry
  readonly record: Payloads[Kind][number]
}

/** A record that has failed in a request of its own, and the trials that it has failed since. */
interface Suspicion {
  strikes: number
  error: SendError
}

const STRIKES = 4
/** Where the destination says outright that the record is at fault. */
const STRIKES_FOR_BAD_DATA = 2
/** A destination that has failed good records before earns each suspect this many more trials, at most. */
const MAX_DOUBT = 6
const SUSPECTS_REMEMBERED = 10_000
/** After this many lone records have failed in a row, the queue is read again, for newer ones to try. */
const FAILURES_IN_A_TURN = 3
/** After this many, the head of a long queue makes way for what is behind it. */
const FAILURES_TO_MAKE_WAY = 32

const keyOf = ({ entry }: Item<StoredSignal>): string => entry.traceId + entry.itemId

/**
 * Sends a queue's records, and tells a bad record from an outage by whether others get through. A batch that fails is
 * halved, and a record that fails alone becomes a suspect. It gets a strike when it fails between two successes of
 * others, and is set aside after several. So nothing is given up while all fails, whatever the status.
 */
export class Courier<Kind extends StoredSignal> {
  private readonly size: BatchSize
  private readonly suspicions = new LRUCache<string, Suspicion>({ max: SUSPECTS_REMEMBERED })
  private waiting: Item<Kind>[] = []
  private suspects: Item<Kind>[] = []
  /** The key of the suspect that failed after the last success, and gets a strike at the next. */
  private onTrial: string | undefined
  private failuresInARow = 0
  private doubt = 0

  constructor(
    private readonly signal: Kind,
    private readonly queue: DeliveryQueue,
    private readonly parts: ForwarderParts,
  ) {
    this.size = new BatchSize(Number.POSITIVE_INFINITY, parts.sender.timeoutMs)
  }

  /** `items` are the records of `entries`, but for any that were erased. */
  async deliver(entries: readonly OutboxEntry[], items: readonly Item<Kind>[]): Promise<Progress> {
    const hasMore = this.queue.hasMoreThan(entries)
    this.waiting = items.filter((item) => !this.suspicions.has(keyOf(item)))
    this.suspects = items.filter((item) => this.suspicions.has(keyOf(item)))
    if (this.waiting.length === 0 && this.suspects.length > 0) await this.retrySuspect()
    const isAllSuspect = this.waiting.length === 0
    while (this.waiting.length > 0) {
      const hasFailedAlone = await this.sendNext()
      if (hasFailedAlone && this.failuresInARow >= FAILURES_IN_A_TURN) break
    }
    const deferred = [...this.waiting.splice(0), ...this.suspects.splice(0)].map(({ entry }) => entry)
    const makesWay = hasMore && (isAllSuspect || this.failuresInARow % FAILURES_TO_MAKE_WAY === 0)
    return deferred.length < entries.length || makesWay ? { count: entries.length, deferred } : { count: 0 }
  }

  /** Returns whether a lone record failed, and is now a suspect. */
  private async sendNext(): Promise<boolean> {
    const { waiting, size } = this
    // Bad records often come together, so those that test a suspect are taken from the far end. Some are kept for its
    // next trials.
    const from = this.suspects.length > 0 ? waiting.length - Math.min(size.limit, Math.ceil(waiting.length / 2)) : 0
    const batch = waiting.slice(from, from + size.limit)
    const startedAt = performance.now()
    const error = await this.send(batch)
    waiting.splice(from, error ? error.delivered : batch.length)
    if (!error) {
      size.noteSuccess(batch.length, performance.now() - startedAt)
      await this.judgeSuspects()
      return false
    }
    this.onTrial = undefined
    const left = batch.slice(error.delivered)
    if (left.length > 1) {
      size.noteFailure(left.length, error.fault === 'timeout')
      return false
    }
    const [item] = waiting.splice(from, 1) as [Item<Kind>]
    if (error.fault === 'bad_data' && (await this.takesEmptyExport())) {
      // Once more, since an outage may have ended just now.
      const again = await this.send([item])
      if (again?.fault === 'bad_data') await this.setAside(item, again)
      if (!again || again.fault === 'bad_data') return false
    }
    this.suspicions.set(keyOf(item), { strikes: 0, error })
    this.suspects.push(item)
    await this.queue.backOff(++this.failuresInARow)
    return true
  }

  /** After a success: ends the trial under way, and begins the next. */
  private async judgeSuspects(): Promise<void> {
    const tried = this.suspects.find((item) => keyOf(item) === this.onTrial)
    const charge = tried && this.suspicions.get(keyOf(tried))
    this.onTrial = undefined
    if (
      charge &&
      ++charge.strikes >= (charge.error.fault === 'bad_data' ? STRIKES_FOR_BAD_DATA : STRIKES + this.doubt)
    ) {
      this.suspects.splice(this.suspects.indexOf(tried), 1)
      this.doubt = Math.floor(this.doubt / 2)
      await this.setAside(tried, charge.error)
    }
    const next = tried && this.suspects.includes(tried) ? tried : this.suspects[0]
    const suspicion = next && this.suspicions.get(keyOf(next))
    if (!suspicion) return
    // Each trial is one try longer, so that a balancer with a dead server, which fails in a rhythm, convicts nobody.
    for (let tries = 0; tries <= suspicion.strikes; tries++) {
      const error = await this.send([next])
      if (!error) return this.acquit(next)
      suspicion.error = error
    }
    this.onTrial = keyOf(next)
  }

  /** With nothing else to send, the suspects take turns. */
  private async retrySuspect(): Promise<void> {
    if (await this.queue.idle(++this.failuresInARow)) return
    const suspect = this.suspects[this.failuresInARow % this.suspects.length] as Item<Kind>
    if (!(await this.send([suspect]))) this.acquit(suspect)
  }

  /** One suspect got through, so the destination was at fault, and all are cleared. */
  private acquit(delivered: Item<Kind>): void {
    this.waiting = [...this.suspects.filter((item) => item !== delivered), ...this.waiting]
    this.suspects = []
    this.suspicions.clear()
    this.doubt = Math.min(MAX_DOUBT, this.doubt + 1)
  }

  /** If not, a refusal may be of the request's form or headers, and says nothing of its records. */
  private takesEmptyExport(): Promise<boolean> {
    return this.parts.sender.probe(this.signal).then(
      () => true,
      () => false,
    )
  }

  /** One attempt. Gives its error, if any. */
  private async send(items: readonly Item<Kind>[]): Promise<SendError | undefined> {
    const { signal, queue } = this
    const { sender, metrics, background } = this.parts
    background.signal.throwIfAborted()
    try {
      const records = items.map(({ record }) => record) as unknown as Payloads[Kind]
      const { rejected, message } = await sender.send(signal, records)
      metrics.add('forwardSent', items.length - rejected, { signal })
      metrics.add('forwardRejected', rejected, { signal })
      // A partial success does not say which.
      if (rejected > 0)
        background.logger.error(`${sender.label} rejected some ${signal}. They stay in storage.`, {
          rejected,
          cause: message,
        })
      this.failuresInARow = 0
      queue.noteSuccess()
      return undefined
    } catch (cause) {
      background.signal.throwIfAborted()
      // Any other error comes from encoding the records.
      const error = cause instanceof SendError ? cause : new SendError(messageOf(cause), 'bad_data')
      metrics.add('forwardSent', error.delivered, { signal })
      metrics.add('forwardFailures', 1, { signal })
      if (error.fault !== 'bad_data' || items.length === 1) await queue.noteFailure(error)
      return error
    }
  }

  private async setAside(item: Item<Kind>, { message: reason }: SendError): Promise<void> {
    const { store, metrics, background } = this.parts
    const { traceId, itemId } = item.entry
    this.suspicions.delete(keyOf(item))
    await background.persist(() => store.setAside.add([{ stage: 'forward', traceId, itemId, reason }]))
    metrics.add('forwardRejected', 1, { signal: this.signal })
  }
}
