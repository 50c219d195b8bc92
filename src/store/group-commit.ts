/** Bounds what one insert holds in memory. */
const MAX_GROUP_BYTES = 32 * 1024 * 1024

interface Group {
  readonly rows: Uint8Array[]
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

  constructor(private readonly insert: (rows: Uint8Array) => Promise<void>) {}

  /** Resolves when all of the rows are stored. Groups are stored in the order of the calls. */
  async add(rows: readonly Uint8Array[]): Promise<void> {
    const joined = new Set<Promise<void>>()
    for (const row of rows) {
      if (!this.open || this.open.bytes >= MAX_GROUP_BYTES) this.open = this.startGroup()
      this.open.rows.push(row)
      this.open.bytes += row.length
      joined.add(this.open.stored)
    }
    await Promise.all(joined)
  }

  /** Resolves when what was added so far has been stored or refused. */
  settled(): Promise<void> {
    return this.last
  }

  private startGroup(): Group {
    const rows: Uint8Array[] = []
    const stored = this.last.then(() => {
      if (this.open?.rows === rows) this.open = undefined
      return this.insert(Buffer.concat(rows.splice(0)))
    })
    this.last = stored.catch(() => {})
    return { rows, bytes: 0, stored }
  }
}
