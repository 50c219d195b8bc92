import type { OutboxEntry, Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import { messageOf } from '../support/errors.ts'
import { retry } from '../support/retry.ts'
import { SerialTask } from '../support/serial-task.ts'

export type QueueItem = Pick<OutboxEntry, 'traceId' | 'itemId' | 'payload'>

export interface QueueOptions {
  /** Unique to the destination and to this process, and the same after a restart. */
  readonly name: string
  readonly store: Store
  readonly background: Background
  readonly maxEntries: number
  /** Delivers some or all entries, in order, and returns how many. It retries through `untilTaken`. */
  deliver(entries: readonly OutboxEntry[]): Promise<number>
}

const MAX_RETRY_DELAY_MS = 10_000
const MAX_ASKED_DELAY_MS = 5 * 60_000

/** The items for one destination. They wait in storage, and are delivered in order, at least once. */
export class DeliveryQueue {
  private appended = 0
  private delivered = 0
  private appending: Promise<void> = Promise.resolve()
  private readonly task: SerialTask
  private onFailure: (() => void) | undefined
  private isFailing = false

  constructor(private readonly options: QueueOptions) {
    this.task = new SerialTask(() => this.deliverAll(), options.background.onError)
  }

  get backlog(): number {
    return this.appended - this.delivered
  }

  /** Takes up where the last process left off. */
  async open(): Promise<void> {
    const { store, name } = this.options
    this.delivered = (await store.checkpoints.getNumber(`delivered/${name}`)) ?? 0
    this.appended = Math.max(this.delivered, await store.outbox.lastSequence(name))
    this.task.request()
  }

  /** Resolves once the items are in storage. */
  append(items: readonly QueueItem[]): Promise<void> {
    if (items.length === 0) return Promise.resolve()
    const { store, name, background } = this.options
    // One at a time, so that the reader never passes a gap that is filled later.
    this.appending = this.appending.then(async () => {
      const entries = items.map((item, index) => ({ ...item, queue: name, sequence: this.appended + index + 1 }))
      await background.persist(() => store.outbox.append(entries))
      this.appended += entries.length
      this.task.request()
    })
    return this.appending
  }

  /** Moves what another process's queue has not delivered into this one. */
  async adopt(name: string): Promise<void> {
    const { store, background, maxEntries } = this.options
    let after = (await background.persist(() => store.checkpoints.getNumber(`delivered/${name}`))) ?? 0
    for (;;) {
      const entries = await background.persist(() => store.outbox.read(name, after, maxEntries))
      const last = entries.at(-1)
      if (!last) return
      await this.append(entries)
      after = last.sequence
      await background.persist(() => store.checkpoints.set(`delivered/${name}`, after))
    }
  }

  /** Tries until the destination takes it. `onFailure` may give the delay that the destination asked for. */
  async untilTaken<T>(
    label: string,
    attempt: () => Promise<T>,
    onFailure: (error: unknown) => number | undefined,
  ): Promise<T> {
    const { signal, logger } = this.options.background
    const result = await retry(attempt, {
      signal,
      maxDelayMs: MAX_RETRY_DELAY_MS,
      onFailure: (error) => {
        this.isFailing = true
        this.onFailure?.()
        logger.warn(`Cannot deliver to ${label}. It waits in storage, and is tried again.`, { cause: messageOf(error) })
        return Math.min(onFailure(error) ?? 0, MAX_ASKED_DELAY_MS)
      },
    })
    if (this.isFailing) logger.info(`Delivery to ${label} has resumed.`)
    this.isFailing = false
    return result
  }

  /** Resolves when all is delivered, or the destination is failing. The rest waits for the next start. */
  async drain(): Promise<void> {
    await this.appending
    if (this.isFailing) return
    const failed = new Promise<void>((resolve) => {
      this.onFailure = resolve
    })
    await Promise.race([this.task.idle(), failed])
  }

  private async deliverAll(): Promise<void> {
    const { store, name, background, maxEntries, deliver } = this.options
    while (this.delivered < this.appended) {
      const upTo = this.appended
      const stored = await background.persist(() => store.outbox.read(name, this.delivered, maxEntries))
      const entries = stored.filter(({ sequence }) => sequence <= upTo)
      // None are left where their traces have been erased.
      this.delivered = entries.length > 0 ? (entries[(await deliver(entries)) - 1]?.sequence ?? upTo) : upTo
      await background.persist(() => store.checkpoints.set(`delivered/${name}`, this.delivered))
    }
  }
}
