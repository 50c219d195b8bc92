import { excerpt } from '../support/text.ts'
import type { Database } from './database.ts'
import { setAside } from './schema/bookkeeping.ts'
import { timeText } from './sql.ts'

/** An item that met an error which no retry can mend. The span or log record itself stays in storage. */
export interface SetAsideItem {
  /** The work that was given up. */
  readonly stage: 'check' | 'publish' | 'forward' | 'webhook'
  readonly traceId: string
  /** The id of a span, log record or finding, or a detector's name. Empty for the whole trace. */
  readonly itemId: string
  readonly reason: string
}

export interface SetAsideGroup {
  readonly stage: string
  readonly count: number
  /** The newest of them. */
  readonly traceId: string
  readonly reason: string
  readonly time: string
}

const MAX_REASON_LENGTH = 500

/** The rows of the `set_aside` view. */
export class SetAsideStore {
  /** Told of each item once it is stored, to count and log it. */
  onAdded: ((item: SetAsideItem) => void) | undefined

  constructor(private readonly database: Database) {}

  /** An item that is set aside twice at one stage is one row. */
  async add(items: readonly SetAsideItem[]): Promise<void> {
    const time = timeText(Date.now())
    const short = items.map((item) => ({ ...item, reason: excerpt(item.reason, MAX_REASON_LENGTH) }))
    await this.database.write(
      setAside,
      short.map(({ stage, traceId, itemId, reason }) => ({ time, stage, trace_id: traceId, item_id: itemId, reason })),
    )
    for (const item of short) this.onAdded?.(item)
  }

  /** Why the checks of these traces were given up, if any were. */
  async reasonsFor(traceIds: Iterable<string>): Promise<string[]> {
    const rows = await this.database.selectByIds<{ reason: string }>(
      traceIds,
      (list) => `SELECT reason FROM ${this.database.nameOf(setAside)}
        WHERE trace_id IN ${list} AND stage IN ('check', 'publish')`,
    )
    return rows.map(({ reason }) => reason)
  }

  byStage(): Promise<SetAsideGroup[]> {
    return this.database.select(
      `SELECT stage, count() AS count, argMax(trace_id, at) AS traceId, argMax(why, at) AS reason, max(at) AS time
       FROM (SELECT stage, trace_id, reason AS why, time AS at FROM ${this.database.nameOf(setAside)} FINAL)
       GROUP BY stage ORDER BY stage`,
    )
  }
}
