/** Bounds what one insert holds in memory. */
const MAX_GROUP_BYTES = 32 * 1024 * 1024
const NO_BYTES = Buffer.alloc(0)

interface Group {
  buffer: Buffer
  bytes: number
  readonly stored: Promise<void>
}

/**
 * Runs one insert at a time, and puts the rows that arrive meanwhile into the next. An insert has a fixed cost and
 * makes a part on disk, so groups grow with the load, and an idle store adds no delay.
 */
export class GroupCommit {
  private open: Group | undefined
  private last: Promise<void> = Promise.resolve()
  /** Buffers are used again, since V8 collects its whole heap after every 64 MB of them that outlive a moment. */
  private spare: Buffer = NO_BYTES

  constructor(private readonly insert: (rows: Uint8Array) => Promise<void>) {}

  /**
   * Resolves when all of the rows are stored, to whether there were any. Groups are stored in the order of the calls.
   * Each row is copied before the next is asked for.
   */
  async add(rows: Iterable<Uint8Array>): Promise<boolean> {
    const joined = new Set<Promise<void>>()
    for (const row of rows) {
      const isFull = this.open !== undefined && this.open.bytes + row.length > MAX_GROUP_BYTES
      if (!this.open || isFull) this.open = this.startGroup()
      append(this.open, row)
      joined.add(this.open.stored)
    }
    await Promise.all(joined)
    return joined.size > 0
  }

  /** Resolves when what was added so far has been stored or refused. */
  settled(): Promise<void> {
    return this.last
  }

  private startGroup(): Group {
    const stored = this.last.then(async () => {
      if (this.open === group) this.open = undefined
      await this.insert(group.buffer.subarray(0, group.bytes))
      // After a failure it is not kept, since a connection may still be reading it.
      if (group.buffer.length > this.spare.length && group.buffer.length <= MAX_GROUP_BYTES) this.spare = group.buffer
    })
    const group: Group = { buffer: this.spare, bytes: 0, stored }
    this.spare = NO_BYTES
    this.last = stored.catch(() => {})
    return group
  }
}

function append(group: Group, row: Uint8Array): void {
  const needed = group.bytes + row.length
  if (needed > group.buffer.length) {
    const larger = Buffer.allocUnsafe(Math.max(needed, Math.min(4 * needed, MAX_GROUP_BYTES)))
    group.buffer.copy(larger, 0, 0, group.bytes)
    group.buffer = larger
  }
  group.buffer.set(row, group.bytes)
  group.bytes = needed
}
