import { statfsSync } from 'node:fs'
import type { ClickHouseClient } from '@clickhouse/client'
import { MEGABYTE } from '../../support/bytes.ts'
import { RetryableError } from '../../support/errors.ts'
import { SerialTask } from '../../support/serial-task.ts'
import { identifier, ON_ONE_THREAD } from '../sql.ts'
import { PartSweeper } from './part-sweeper.ts'
import type { Spool } from './spool.ts'

const HEADROOM_BYTES = 256 * MEGABYTE
const HEADROOM_OF_A_SMALL_DISK = 0.1
/** Merges stop later than inserts do, since retention and erasure need them to make room. */
const SHARE_OF_HEADROOM_FOR_MERGES = 0.25
const LOOK_INTERVAL_MS = 250
const PROBE_BYTES = MEGABYTE
const FAILED_WRITES = `SELECT value FROM system.events WHERE event = 'WriteBufferFromFileDescriptorWriteFailed' ${ON_ONE_THREAD}`

async function select<Row>(client: ClickHouseClient, query: string): Promise<Row[]> {
  return (await client.query({ query, format: 'JSONEachRow' })).json<Row>()
}

/**
 * chdb only counts a write to a file that fails: the insert or merge succeeds, and leaves a part that is cut short.
 * So this keeps writes away from a disk that is nearly full, and watches that count. When it rises, the tables are
 * closed until the disk takes writes again. Opening them sets broken parts aside, and brings back those that a broken
 * merge replaced.
 */
export class DiskGuard {
  private failedWrites = 0
  /** The count when the tables were last opened. */
  private mendedAt = 0
  private readonly detached = new Set<string>()
  private areMergesStopped = false
  private readonly task = new SerialTask(
    () => this.look(),
    () => {},
  )
  private readonly sweeper = new PartSweeper({
    command: (statement) => this.command(statement),
    select: (query) => select(this.control, query),
  })
  private timer: NodeJS.Timeout | undefined

  constructor(
    private readonly path: string,
    private readonly control: ClickHouseClient,
    private readonly spool: Spool,
  ) {}

  async start(): Promise<void> {
    await this.sweeper.hold()
    this.mendedAt = await this.countFailures(this.control)
    this.timer = setInterval(() => this.task.isBusy || this.task.request(), LOOK_INTERVAL_MS).unref()
  }

  async stop(): Promise<void> {
    clearInterval(this.timer)
    await this.task.idle()
  }

  assertSound(): void {
    if (this.failedWrites > this.mendedAt)
      throw new RetryableError(`Writes to ${this.path} have failed. Is the disk full?`, 'unavailable')
  }

  /** Resolves only if the insert reached the disk whole. */
  async around(client: ClickHouseClient, bytes: number, insert: () => Promise<void>): Promise<void> {
    this.assertSound()
    if (this.headroomLeft(bytes) < 1)
      throw new RetryableError(`The disk that holds ${this.path} is nearly full. Free some space.`, 'unavailable')
    const before = this.failedWrites
    await insert()
    if ((await this.countFailures(client)) === before) return
    this.task.request()
    throw new RetryableError(`A write to ${this.path} failed. Is the disk full?`, 'unavailable')
  }

  /** The space that would be free, in headrooms. */
  private headroomLeft(afterBytes = 0): number {
    const { bavail, blocks, bsize } = statfsSync(this.path)
    // Some network file systems give no size.
    if (blocks === 0) return Number.POSITIVE_INFINITY
    return (bavail * bsize - afterBytes) / Math.min(HEADROOM_BYTES, HEADROOM_OF_A_SMALL_DISK * blocks * bsize)
  }

  private async countFailures(client: ClickHouseClient): Promise<number> {
    const [row] = await select<{ value: number }>(client, FAILED_WRITES)
    this.failedWrites = Math.max(this.failedWrites, row?.value ?? 0)
    return this.failedWrites
  }

  private async look(): Promise<void> {
    const isShort = this.headroomLeft() < SHARE_OF_HEADROOM_FOR_MERGES
    if (isShort !== this.areMergesStopped) await this.command(`SYSTEM ${isShort ? 'STOP' : 'START'} MERGES`)
    this.areMergesStopped = isShort
    const isSound = async (): Promise<boolean> => (await this.countFailures(this.control)) === this.mendedAt
    if (await isSound()) return this.sweeper.sweep(isSound, isShort)
    await this.closeTables()
    const failedWrites = await this.countFailures(this.control)
    if (isShort) return
    await this.spool.holding(new Uint8Array(PROBE_BYTES), async () => {})
    for (const table of this.detached) {
      await this.command(`ATTACH TABLE ${table}`)
      await this.sweeper.hold()
      this.detached.delete(table)
    }
    this.mendedAt = failedWrites
  }

  private async closeTables(): Promise<void> {
    const sql = "SELECT database, name FROM system.tables WHERE engine LIKE '%MergeTree'"
    for (const { database, name } of await select<{ database: string; name: string }>(this.control, sql)) {
      const table = `${identifier(database)}.${identifier(name)}`
      await this.command(`DETACH TABLE ${table}`)
      this.detached.add(table)
    }
  }

  private async command(query: string): Promise<void> {
    await this.control.command({ query })
  }
}
