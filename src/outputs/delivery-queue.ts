import { setTimeout as sleep } from 'node:timers/promises'
import type { SendError } from '../otlp/send/transport.ts'
import type { OutboxEntry, Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import { SerialTask } from '../support/serial-task.ts'
import { Turns } from '../support/turns.ts'
import { ReadLag } from './read-lag.ts'

export type QueueItem = Pick<OutboxEntry, 'traceId' | 'itemId' | 'payload'>

/** What one turn at the head of a queue came to. */
export interface Progress {
  /** How many entries leave the head. With none, they are read and offered again. */
  readonly count: number
  /** Those of them that go to the back, to be tried again after the newer ones. */
  readonly deferred?: readonly QueueItem[]
}

export interface QueueOptions {
  /** Unique to the destination and to this process, and the same after a restart. */
  readonly name: string
  /** Names the destination in the log. */
  readonly label: string
  readonly store: Store
  readonly background: Background
  readonly maxEntries: number
  deliver(entries: readonly OutboxEntry[]): Promise<Progress>
}

const FIRST_DELAY_MS = 50
const MAX_DELAY_MS = 10_000
const MAX_ASKED_DELAY_MS = 5 * 60_000

/** The items for one destination. They wait in storage, and are delivered at least once. */
export class DeliveryQueue {
  isFailing = false
  private appended = 0
  private delivered = 0
  /** What `appended` was when the entries in hand were read. */
  private readUpTo = 0
  private readonly appending = new Turns()
  private readonly task: SerialTask
  private readonly lag: ReadLag
  private isIdling = false
  private onStuck: (() => void) | undefined
  private onAppended: (() => void) | undefined

  constructor(private readonly options: QueueOptions) {
    const { store, background } = options
    this.task = new SerialTask(() => this.deliverAll(), background.onError)
    this.lag = new ReadLag(store, background)
  }

  get backlog(): number {
    return this.appended - this.delivered
  }

  /** Takes up where the last process left off. */
  async open(): Promise<void> {
    const { store, name } = this.options
    this.delivered = (await store.checkpoints.getNumber(`delivered/${name}`)) ?? 0
    this.appended = Math.max(this.delivered, await store.outbox.lastSequence(name))
    if (this.backlog === 0) await this.lag.skipPastErasures()
    this.task.request()
  }

  /** Resolves once the items are in storage. */
  append(items: readonly QueueItem[]): Promise<void> {
    if (items.length === 0) return Promise.resolve()
    const { store, name, background } = this.options
    // One at a time, so that the sequence has no gaps.
    return this.appending.take(async () => {
      const entries = items.map((item, index) => ({ ...item, queue: name, sequence: this.appended + index + 1 }))
      await background.persist(() => store.outbox.append(entries))
      this.appended += entries.length
      this.onAppended?.()
      this.task.request()
    })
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

  /** Whether the queue held more than these when they were read. */
  hasMoreThan(entries: readonly OutboxEntry[]): boolean {
    return (entries.at(-1)?.sequence ?? 0) < this.readUpTo
  }

  /** For an entry whose record cannot be read: waits a moment, and says whether to read again. */
  mayAppear({ sequence }: Pick<OutboxEntry, 'sequence'>): Promise<boolean> {
    return this.lag.mayAppear(sequence, this.appended)
  }

  noteSuccess(): void {
    const { label, background } = this.options
    if (this.isFailing) background.logger.info(`Delivery to ${label} has resumed.`)
    this.isFailing = false
  }

  /** Logs a failure, and waits for as long as the destination asked. */
  async noteFailure({ message, retryAfterMs }: SendError): Promise<void> {
    const { label, background } = this.options
    background.logger.warn(`Cannot deliver to ${label}. It waits in storage, and is tried again.`, { cause: message })
    if (retryAfterMs) await this.pause(Math.min(retryAfterMs, MAX_ASKED_DELAY_MS))
  }

  /** Waits longer for each failure in a row. */
  backOff(failures: number): Promise<void> {
    return this.pause(delayAfter(failures))
  }

  /** As `backOff`, where all that waits has been tried. It ends early, with true, when the queue has newer items. */
  async idle(failures: number): Promise<boolean> {
    if (this.appended > this.readUpTo) return true
    const woken = new AbortController()
    this.onAppended = () => woken.abort()
    this.isIdling = true
    this.onStuck?.()
    await sleep(delayAfter(failures), undefined, { signal: woken.signal, ref: false }).catch(() => {})
    this.isIdling = false
    this.options.background.signal.throwIfAborted()
    return woken.signal.aborted
  }

  /** Resolves when all is delivered, or the rest cannot be now. That waits for the next start. */
  async drain(): Promise<void> {
    await this.appending.idle()
    if (this.isFailing || this.isIdling) return
    const stuck = new Promise<void>((resolve) => {
      this.onStuck = resolve
    })
    await Promise.race([this.task.idle(), stuck])
  }

  private pause(ms: number): Promise<void> {
    this.isFailing = true
    this.onStuck?.()
    return sleep(ms, undefined, { signal: this.options.background.signal })
  }

  private async deliverAll(): Promise<void> {
    const { store, name, background, deliver } = this.options
    while (this.delivered < this.appended) {
      const entries = await this.readHead()
      const { count, deferred = [] } = entries.length > 0 ? await deliver(entries) : { count: 0 }
      if (count === 0 && entries.length > 0) continue
      await this.append(deferred)
      this.delivered = entries[count - 1]?.sequence ?? this.delivered
      await background.persist(() => store.checkpoints.set(`delivered/${name}`, this.delivered))
    }
  }

  /** The next entries, up to the first that is missing and may yet appear. Those that never will are passed over. */
  private async readHead(): Promise<OutboxEntry[]> {
    const { store, name, background, maxEntries } = this.options
    for (;;) {
      this.readUpTo = this.appended
      const stored = await background.persist(() => store.outbox.read(name, this.delivered, maxEntries))
      const entries = stored.filter(({ sequence }) => sequence <= this.readUpTo)
      const gap = entries.findIndex(
        ({ sequence }, index) => sequence > (entries[index - 1]?.sequence ?? this.delivered) + 1,
      )
      if (entries.length > 0 && gap !== 0) return gap < 0 ? entries : entries.slice(0, gap)
      const lastMissing = entries[0] ? entries[0].sequence - 1 : this.readUpTo
      if (await this.mayAppear({ sequence: lastMissing })) continue
      this.delivered = lastMissing
      return []
    }
  }
}

/** With jitter, so that several processes do not come back together. */
function delayAfter(failures: number): number {
  return Math.min(MAX_DELAY_MS, FIRST_DELAY_MS * 2 ** (failures - 1) * (1 + Math.random()))
}
