import type { Batch, LogRecord, Span } from '../otlp/types.ts'
import { inChunks } from '../support/arrays.ts'
import { getOrCreate } from '../support/maps.ts'
import type { Database } from './database.ts'
import { RecordEncoder } from './rows/encoder.ts'
import { LOG_ROW, type LogRow, logColumns, restoreLog } from './rows/log-row.ts'
import { Origins } from './rows/record.ts'
import { restoreSpan, SPAN_ROW, type SpanRow, spanColumns } from './rows/span-row.ts'
import { logs, spans } from './schema/records.ts'
import { traces } from './schema/results.ts'
import { allOf, equals, IDS_PER_QUERY, idLists, quoteList, type TimeRange, within } from './sql.ts'

export interface StoredIds {
  readonly spanIds: Set<string>
  /** By `logId`. */
  readonly logIds: Set<string>
  hasSummary: boolean
}

export interface SpanRef {
  readonly traceId: string
  readonly spanId: string
}

/** A span's place in its trace. */
export type SpanOutline = Pick<Span, 'spanId' | 'parentSpanId' | 'startNs' | 'endNs'>

/** The range is of the time of receipt, by the clock of the node that received the record. */
export interface ReceiptFilter extends TimeRange {
  readonly node?: string
  readonly exceptNode?: string
  readonly service?: string
}

type Received = { written_at: string }

/** Copies of a record that no merge has removed yet: keeps the one that came first. Cheaper than FINAL. */
function firstCopies<Row extends Received>(rows: readonly Row[], identify: (row: Row) => string): Row[] {
  const first = new Map<string, Row>()
  for (const row of rows) {
    const id = identify(row)
    const known = first.get(id)
    if (!known || row.written_at < known.written_at) first.set(id, row)
  }
  return [...first.values()]
}

function receiptCondition(filter: ReceiptFilter): string {
  return allOf(
    "trace_id != ''",
    within('written_at', filter),
    equals('node', filter.node),
    equals('service', filter.service),
    filter.exceptNode === undefined ? undefined : `NOT ${equals('node', filter.exceptNode)}`,
  )
}

type IdPair = readonly [traceId: string, id: string]

function amongPairs(column: string, pairs: readonly IdPair[]): string {
  const traceIds = quoteList([...new Set(pairs.map(([traceId]) => traceId))])
  return `trace_id IN ${traceIds} AND (trace_id, ${column}) IN [${pairs.map((pair) => quoteList(pair)).join(',')}]`
}

function compare<T>(a: T, b: T): number {
  return Number(a > b) - Number(a < b)
}

/** Spans and log records. */
export class RecordStore {
  private readonly spanEncoder = new RecordEncoder(spans, spanColumns)
  private readonly logEncoder = new RecordEncoder(logs, logColumns)

  constructor(
    private readonly database: Database,
    private readonly node: string,
  ) {}

  /** Resolves when all of it is stored. A record that is written twice is stored once. */
  async write(batch: Batch, receivedAt = Date.now()): Promise<void> {
    const receipt = { at: receivedAt, node: this.node }
    const spanRows = this.spanEncoder.encode(batch.spans, receipt)
    const logRows = this.logEncoder.encode(batch.logs, receipt)
    await Promise.all([
      this.database.writeBinary(spans, this.spanEncoder.columns, spanRows),
      this.database.writeBinary(logs, this.logEncoder.columns, logRows),
    ])
  }

  /** The ids that are stored, by trace id. A trace with nothing stored has no entry. */
  async idsOf(traceIds: Iterable<string>): Promise<Map<string, StoredIds>> {
    const { database } = this
    const rows = await database.selectByIds<{ trace_id: string; field: 'spanIds' | 'logIds' | 'summary'; id: string }>(
      traceIds,
      (list) => `SELECT * FROM (
        SELECT trace_id, 'spanIds' AS field, span_id AS id FROM ${database.nameOf(spans)} WHERE trace_id IN ${list}
        UNION ALL
        SELECT trace_id, 'logIds' AS field, log_id AS id FROM ${database.nameOf(logs)} WHERE trace_id IN ${list}
        UNION ALL
        SELECT trace_id, 'summary' AS field, '' AS id FROM ${database.nameOf(traces)} WHERE trace_id IN ${list})`,
    )
    const stored = new Map<string, StoredIds>()
    for (const { trace_id, field, id } of rows) {
      const ids = stored.get(trace_id) ?? { spanIds: new Set(), logIds: new Set(), hasSummary: false }
      if (field === 'summary') ids.hasSummary = true
      else ids[field].add(id)
      stored.set(trace_id, ids)
    }
    // Retention can leave a summary whose records are gone.
    for (const [traceId, ids] of stored) if (ids.spanIds.size + ids.logIds.size === 0) stored.delete(traceId)
    return stored
  }

  /** Each record of these traces once, by trace and then by time. */
  async readTraces(traceIds: Iterable<string>): Promise<Batch> {
    const origins = new Origins()
    const batches: Batch[] = []
    for (const list of idLists(traceIds)) {
      const condition = `trace_id IN ${list}`
      const [spans, logs] = await Promise.all([this.spansWhere(condition, origins), this.logsWhere(condition, origins)])
      batches.push({ spans, logs })
    }
    return { spans: batches.flatMap((batch) => batch.spans), logs: batches.flatMap((batch) => batch.logs) }
  }

  /** The spans that are stored, in the order asked for. */
  async readSpans(refs: readonly SpanRef[]): Promise<Span[]> {
    const origins = new Origins()
    const found = new Map<string, Span>()
    for (const chunk of inChunks(refs, IDS_PER_QUERY)) {
      const condition = amongPairs(
        'span_id',
        chunk.map((ref) => [ref.traceId, ref.spanId]),
      )
      for (const span of await this.spansWhere(condition, origins)) found.set(span.traceId + span.spanId, span)
    }
    return refs.flatMap((ref) => found.get(ref.traceId + ref.spanId) ?? [])
  }

  /** By trace id, and then by span id. It reads no content. */
  async outlines(traceIds: Iterable<string>): Promise<Map<string, Map<string, SpanOutline>>> {
    const rows = await this.database.selectByIds<
      Record<'traceId' | 'spanId' | 'parentSpanId' | 'start' | 'ns', string>
    >(
      traceIds,
      (list) => `SELECT trace_id AS traceId, span_id AS spanId, parent_span_id AS parentSpanId,
          toString(toUnixTimestamp64Nano(start_time)) AS start, toString(duration) AS ns
        FROM ${this.database.nameOf(spans)} WHERE trace_id IN ${list}`,
    )
    const outlines = new Map<string, Map<string, SpanOutline>>()
    for (const { traceId, spanId, parentSpanId, start, ns } of rows) {
      const outline = { spanId, parentSpanId, startNs: BigInt(start), endNs: BigInt(start) + BigInt(ns) }
      getOrCreate(outlines, traceId, () => new Map()).set(spanId, outline)
    }
    return outlines
  }

  /** The log records with the given pairs of trace id and span id, or of trace id and `logId`. */
  async readLogs(column: 'span_id' | 'log_id', pairs: readonly IdPair[]): Promise<LogRecord[]> {
    const origins = new Origins()
    const found: LogRecord[][] = []
    for (const chunk of inChunks(pairs, IDS_PER_QUERY))
      found.push(await this.logsWhere(amongPairs(column, chunk), origins))
    return found.flat()
  }

  /** The spans that pass the filter, oldest first, and the traces of those spans and of such log records. */
  async received(filter: ReceiptFilter): Promise<{ spans: SpanRef[]; traceIds: string[] }> {
    const traceIds: string[] = []
    for await (const traceId of this.receivedTraceIds(filter)) traceIds.push(traceId)
    const sql = `SELECT trace_id AS traceId, span_id AS spanId FROM ${this.database.nameOf(spans)}
      WHERE ${receiptCondition(filter)} ORDER BY written_at, trace_id`
    return { spans: await this.database.select<SpanRef>(sql), traceIds }
  }

  /** Each trace with a record that passes the filter, once, in the order in which they were first received. */
  async *receivedTraceIds(filter: ReceiptFilter = {}): AsyncGenerator<string> {
    const condition = receiptCondition(filter)
    const receipts = [spans, logs].map(
      (table) => `SELECT trace_id, written_at FROM ${this.database.nameOf(table)} WHERE ${condition}`,
    )
    const sql = `SELECT trace_id FROM (${receipts.join(' UNION ALL ')}) GROUP BY trace_id ORDER BY min(written_at), trace_id`
    // Read to the end first: a slow consumer would otherwise hold a server's connection open past its timeout.
    for (const row of await this.database.select<{ trace_id: string }>(sql)) yield row.trace_id
  }

  private async spansWhere(condition: string, origins: Origins): Promise<Span[]> {
    const sql = `SELECT ${SPAN_ROW} FROM ${this.database.nameOf(spans)} WHERE ${condition}`
    const rows = await this.database.select<SpanRow & Received>(sql)
    return firstCopies(rows, (row) => row.trace_id + row.span_id)
      .map((row) => restoreSpan(row, origins))
      .sort((a, b) => compare(a.traceId, b.traceId) || compare(a.startNs, b.startNs) || compare(a.spanId, b.spanId))
  }

  private async logsWhere(condition: string, origins: Origins): Promise<LogRecord[]> {
    const sql = `SELECT ${LOG_ROW} FROM ${this.database.nameOf(logs)} WHERE ${condition}`
    const rows = await this.database.select<LogRow & Received>(sql)
    return firstCopies(rows, (row) => row.trace_id + row.log_id)
      .sort((a, b) => compare(a.trace_id, b.trace_id) || compare(a.time, b.time) || compare(a.log_id, b.log_id))
      .map((row) => restoreLog(row, origins))
  }
}
