/** Bounds what one insert holds in memory, and keeps its text far below V8's longest string. */
const MAX_GROUP_LENGTH = 32 * 1024 * 1024

interface Group {
  readonly lines: string[]
  length: number
  readonly stored: Promise<void>
}

/**
 * Runs one insert at a time, and puts the rows that arrive meanwhile into the next. An insert has a fixed cost and
 * makes a part on disk, so groups grow with the load, and an idle store adds no delay.
 */
export class GroupCommit {
  private open: Group | undefined
  private last: Promise<void> = Promise.resolve()

  constructor(private readonly insert: (rows: string) => Promise<void>) {}

  /** Resolves when all of the lines are stored. Groups are stored in the order of the calls. */
  async add(lines: readonly string[]): Promise<void> {
    const joined = new Set<Promise<void>>()
    for (const line of lines) {
      if (!this.open || this.open.length >= MAX_GROUP_LENGTH) this.open = this.startGroup()
      this.open.lines.push(line)
      this.open.length += line.length
      joined.add(this.open.stored)
    }
    await Promise.all(joined)
  }

  /** Resolves when what was added so far has been stored or refused. */
  settled(): Promise<void> {
    return this.last
  }

  private startGroup(): Group {
    const lines: string[] = []
    const stored = this.last.then(() => {
      if (this.open?.lines === lines) this.open = undefined
      return this.insert(lines.splice(0).join('\n'))
    })
    this.last = stored.catch(() => {})
    return { lines, length: 0, stored }
  }
}
