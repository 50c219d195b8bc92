import type { OutboxEntry, Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import { Turns } from '../support/turns.ts'
import type { QueueItem } from './delivery-queue.ts'

type Range = [first: number, last: number]

/** An entry still waits if it is in one of the ranges, or was added after `last`. */
interface Checkpoint {
  readonly last: number
  readonly waiting: readonly Range[]
}

const CHECKPOINT_PREFIX = 'waiting/'
const ENTRIES_IN_A_READ = 10_000

function rangesOf(ascending: Iterable<number>): Range[] {
  const ranges: Range[] = []
  for (const number of ascending) {
    const range = ranges.at(-1)
    if (range?.[1] === number - 1) range[1] = number
    else ranges.push([number, number])
  }
  return ranges
}

/**
 * Items that are not to be sent yet. Unlike those of a `DeliveryQueue` they leave in any order, and their owner keeps
 * them in memory: the stored list is what it starts from after a restart.
 */
export class WaitingList {
  private last = 0
  private readonly waiting = new Set<number>()
  private readonly writes = new Turns()

  /** `name` is unique to the list and to this process, and the same after a restart. */
  constructor(
    private readonly name: string,
    private readonly store: Store,
    private readonly background: Background,
  ) {}

  /** Gives what the last process left, oldest first. */
  async open(): Promise<OutboxEntry[]> {
    const { entries, last } = await this.read(this.name)
    this.last = last
    for (const { sequence } of entries) this.waiting.add(sequence)
    return entries
  }

  /** Resolves once the items are in storage. */
  add(items: readonly QueueItem[]): Promise<OutboxEntry[]> {
    if (items.length === 0) return Promise.resolve([])
    return this.writes.take(async () => {
      const entries = items.map((item, index) => ({ ...item, queue: this.name, sequence: this.last + index + 1 }))
      await this.background.persist(() => this.store.outbox.append(entries))
      this.last += entries.length
      for (const { sequence } of entries) this.waiting.add(sequence)
      return entries
    })
  }

  async remove(entries: readonly Pick<OutboxEntry, 'sequence'>[]): Promise<void> {
    if (entries.length === 0) return
    await this.writes.take(() => {
      for (const { sequence } of entries) this.waiting.delete(sequence)
      return this.save(this.name, { last: this.last, waiting: rangesOf(this.waiting) })
    })
  }

  /** Moves what waits in another process's list into this one, and gives it. */
  async adopt(name: string): Promise<OutboxEntry[]> {
    const { entries, last } = await this.read(name)
    const adopted = await this.add(entries)
    if (adopted.length > 0) await this.save(name, { last, waiting: [] })
    return adopted
  }

  private save(name: string, checkpoint: Checkpoint): Promise<void> {
    const { store, background } = this
    return background.persist(() => store.checkpoints.set(CHECKPOINT_PREFIX + name, JSON.stringify(checkpoint)))
  }

  private async read(name: string): Promise<{ entries: OutboxEntry[]; last: number }> {
    const { store, background } = this
    const saved = await background.persist(() => store.checkpoints.getText(CHECKPOINT_PREFIX + name))
    const { last, waiting }: Checkpoint = saved ? JSON.parse(saved) : { last: 0, waiting: [] }
    const isWaiting = ({ sequence }: OutboxEntry): boolean =>
      sequence > last || waiting.some(([from, to]) => from <= sequence && sequence <= to)
    const entries: OutboxEntry[] = []
    for (let after = waiting[0] ? waiting[0][0] - 1 : last; ; ) {
      const some = await background.persist(() => store.outbox.read(name, after, ENTRIES_IN_A_READ))
      entries.push(...some.filter(isWaiting))
      after = some.at(-1)?.sequence ?? after
      if (some.length < ENTRIES_IN_A_READ) return { entries, last: Math.max(last, after) }
    }
  }
}
