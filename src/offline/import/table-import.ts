import { setTimeout as sleep } from 'node:timers/promises'
import type { ImportSettings } from '../../config/import-settings.ts'
import type { Checkpoints } from '../../store/checkpoints.ts'
import type { TimeRange } from '../../store/sql.ts'
import { isPassing } from '../../support/errors.ts'
import { retry } from '../../support/retry.ts'
import { BUCKET_MS, type CollectorTables } from './collector-tables.ts'
import type { Importer } from './index.ts'

export interface TableListener {
  onBadRow(message: string): void
  onProgress(doneRows: number, allRows: number): void
  /** Following has reached the newest row, for the first time or after new ones. */
  onCaughtUp(): void
  /** Following goes on after it. */
  onOutage(error: unknown): void
}

const ROWS_IN_A_WINDOW = 50_000
const BUCKETS_IN_A_WINDOW = 5000
const HOUR_MS = 3_600_000
const LONGEST_RETRY_DELAY_MS = 30_000

/**
 * Imports a Collector's tables, a window of time after another. They do not say when a row came, and a span's row is
 * dated by its start. So new rows are found by counting: a stretch of time is read again when its count has changed.
 */
export class TableImport {
  /** Of the buckets that following looks at, how many rows each had when it was last read. */
  private readonly counts = new Map<number, number>()

  constructor(
    private readonly tables: CollectorTables,
    private readonly importer: Importer,
    private readonly listener: TableListener,
  ) {}

  /** Gives the number of rows that it read. The counts of buckets from `rememberFromMs` on are kept for the next pass. */
  async pass(range: TimeRange, rememberFromMs = Number.POSITIVE_INFINITY): Promise<number> {
    const { tables, importer, listener, counts } = this
    const days = await tables.days(range)
    const all = days.reduce((sum, { rows }) => sum + rows, 0)
    let read = 0
    for (const day of days) {
      const changed = (await tables.buckets(day.range)).filter(([bucket, rows]) => counts.get(bucket) !== rows)
      for (const window of inWindows(changed)) {
        listener.onProgress(read, all)
        await importer.add(
          tables.read(
            window.map(([bucket]) => bucket),
            day.range,
            listener.onBadRow,
          ),
        )
        for (const [bucket, rows] of window) {
          read += rows
          if (bucket * BUCKET_MS >= rememberFromMs) counts.set(bucket, rows)
        }
      }
    }
    await importer.checkSeries()
    return read
  }

  /** Never ends. Without `since`, it goes on from where it last was, or else begins with the oldest row. */
  async follow(since: Date | undefined, settings: ImportSettings, checkpoints: Checkpoints): Promise<never> {
    const checkpoint = `import/${this.tables.id}`
    const options = {
      signal: new AbortController().signal,
      maxDelayMs: LONGEST_RETRY_DELAY_MS,
      onFailure: this.onFailure,
    }
    let fromMs = since?.getTime() ?? (await checkpoints.getNumber(checkpoint)) ?? 0
    for (let isFirst = true; ; isFirst = false) {
      // On a bucket's edge, so that a bucket does not seem to change as the range moves on.
      const lookedBack = Math.floor((Date.now() - settings.look_back_hours * HOUR_MS) / BUCKET_MS) * BUCKET_MS
      const next = Math.max(fromMs, lookedBack)
      const read = await retry(() => this.pass({ since: fromMs }, next - BUCKET_MS), options)
      if (isFirst || read > 0) {
        await retry(() => checkpoints.set(checkpoint, next), options)
        this.listener.onCaughtUp()
      }
      fromMs = next
      for (const bucket of this.counts.keys()) if ((bucket + 1) * BUCKET_MS <= fromMs) this.counts.delete(bucket)
      await sleep(settings.poll_seconds * 1000)
    }
  }

  private readonly onFailure = (error: unknown): undefined => {
    if (!isPassing(error)) throw error
    this.listener.onOutage(error)
  }
}

function* inWindows(buckets: readonly [number, number][]): Generator<[number, number][]> {
  let window: [number, number][] = []
  let rows = 0
  for (const bucket of buckets) {
    window.push(bucket)
    rows += bucket[1]
    if (rows < ROWS_IN_A_WINDOW && window.length < BUCKETS_IN_A_WINDOW) continue
    yield window
    window = []
    rows = 0
  }
  if (window.length > 0) yield window
}
