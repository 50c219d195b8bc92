import type { Database } from './database.ts'
import { outbox } from './schema/bookkeeping.ts'
import { allOf, equals, integer, quote } from './sql.ts'

export interface OutboxEntry {
  readonly queue: string
  /** From 1, rising within its queue. Each queue has one writer, which numbers it. */
  readonly sequence: number
  readonly traceId: string
  readonly itemId: string
  readonly payload: string
}

const ENTRY = 'queue, sequence, trace_id AS traceId, item_id AS itemId, payload'

/** Durable queues of what is to be delivered. */
export class Outbox {
  constructor(private readonly database: Database) {}

  /** Calls are stored in order. Appending the same entry again adds nothing. */
  append(entries: readonly OutboxEntry[]): Promise<void> {
    const rows = entries.map(({ traceId, itemId, ...rest }) => ({ ...rest, trace_id: traceId, item_id: itemId }))
    return this.database.write(outbox, rows)
  }

  /** The first `limit` entries after the sequence `after`, in order. */
  read(queue: string, after: number, limit: number): Promise<OutboxEntry[]> {
    return this.database.select(
      `SELECT ${ENTRY} FROM ${this.database.nameOf(outbox)} FINAL
       WHERE queue = ${quote(queue)} AND sequence > ${integer(after)} ORDER BY queue, sequence LIMIT ${integer(limit)}`,
    )
  }

  /** In one queue, or in all of them. */
  ofTraces(traceIds: Iterable<string>, queue?: string): Promise<OutboxEntry[]> {
    return this.database.selectByIds(
      traceIds,
      (list) => `SELECT DISTINCT ${ENTRY} FROM ${this.database.nameOf(outbox)}
        WHERE ${allOf(`trace_id IN ${list}`, equals('queue', queue))} ORDER BY queue, sequence`,
    )
  }

  /** 0 for an empty queue. Erasure and retention can lower it, so number on from the reader's checkpoint if that is higher. */
  async lastSequence(queue: string): Promise<number> {
    const [row] = await this.database.select<{ sequence: number }>(
      `SELECT sequence FROM ${this.database.nameOf(outbox)} WHERE queue = ${quote(queue)}
       ORDER BY queue DESC, sequence DESC LIMIT 1`,
    )
    return row?.sequence ?? 0
  }
}
