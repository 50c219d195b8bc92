import { setTimeout as sleep } from 'node:timers/promises'
import { RetryableError } from '../support/errors.ts'
import { type Engine, selectAll } from './engine/engine.ts'
import { quote, timeText } from './sql.ts'

const PROBE_EVERY_MS = 2000
const SUSPECT_FOR_MS = 10 * 60_000
const POLL_MS = 25
const PATIENCE_MS = 30_000

/**
 * Behind a balancer, a read may reach a replica that lacks the last write. So now and then a write is followed by a
 * marker, which is read back. Once one has come back late, every write waits for a marker of its own.
 */
export class ReplicaLag {
  private probeAt = 0
  private lagsUntil = 0
  private lastMarker = 0
  private last: Promise<unknown> = Promise.resolve()
  private next: Promise<void> | undefined

  constructor(
    private readonly engine: Engine,
    /** The full name of the table of checkpoints. */
    private readonly table: string,
    private readonly name: string,
  ) {}

  /** Resolves when what has been written so far can be read, as far as is known. Concurrent calls share a marker. */
  async caughtUp(): Promise<void> {
    const now = performance.now()
    if (now < this.probeAt && now >= this.lagsUntil) return
    this.next ??= this.last.then(() => {
      this.next = undefined
      return this.mark()
    })
    this.last = this.next.catch(() => {})
    await this.next
  }

  private async mark(): Promise<void> {
    const { engine, table, name } = this
    this.lastMarker = Math.max(this.lastMarker + 1, Date.now())
    const row = { name, value: String(this.lastMarker), written_at: timeText(Date.now()) }
    await engine.insert({ into: table, format: 'JSONEachRow' }, Buffer.from(JSON.stringify(row)))
    const sql = `SELECT 1 FROM ${table} WHERE name = ${quote(name)} AND toUInt64OrZero(value) >= ${row.value} LIMIT 1`
    const deadline = performance.now() + PATIENCE_MS
    while ((await selectAll(engine, sql)).length === 0) {
      this.lagsUntil = performance.now() + SUSPECT_FOR_MS
      if (performance.now() > deadline)
        throw new RetryableError(`ClickHouse at ${engine.location} does not yet show what was written.`, 'unavailable')
      await sleep(POLL_MS)
    }
    this.probeAt = performance.now() + PROBE_EVERY_MS
  }
}
