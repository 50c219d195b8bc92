import type { Mapper } from '../dialects/index.ts'
import type { Operation } from '../dialects/operation.ts'
import { logId } from '../otlp/protobuf/encode.ts'
import type { Batch, LogRecord, Span } from '../otlp/types.ts'

/** One trace's records, each once. */
export interface TraceRecords {
  readonly spans: Map<string, Span>
  /** By content digest, since log records have no id. */
  readonly logs: Map<string, LogRecord>
}

/** Log records that belong to no trace are left out. */
export function groupByTrace(batches: Iterable<Batch>): Map<string, TraceRecords> {
  const traces = new Map<string, TraceRecords>()
  const recordsOf = (traceId: string): TraceRecords => {
    const records = traces.get(traceId) ?? { spans: new Map(), logs: new Map() }
    traces.set(traceId, records)
    return records
  }
  for (const { spans, logs } of batches) {
    for (const span of spans) {
      const known = recordsOf(span.traceId).spans
      if (!known.has(span.spanId)) known.set(span.spanId, span)
    }
    for (const log of logs) if (log.traceId !== '') recordsOf(log.traceId).logs.set(logId(log), log)
  }
  return traces
}

const NO_LOGS: readonly LogRecord[] = []

/** Maps each span with the log records that carry its id. */
export function mapTrace({ spans, logs }: TraceRecords, mapper: Mapper): Operation[] {
  const logsOfSpans = new Map<string, LogRecord[]>()
  for (const [, log] of [...logs].sort(compareLogs)) {
    const own = logsOfSpans.get(log.spanId) ?? []
    logsOfSpans.set(log.spanId, own)
    own.push(log)
  }
  // In order of time, each call's messages begin with those of the one before, which the mapper has just read.
  const inOrder = [...spans.values()].sort((a, b) => Number(a.endNs - b.endNs))
  return inOrder.map((span) => mapper(span, logsOfSpans.get(span.spanId) ?? NO_LOGS))
}

function compareLogs([idA, a]: [string, LogRecord], [idB, b]: [string, LogRecord]): number {
  const timeOf = (log: LogRecord): bigint => log.timeNs || log.observedTimeNs
  return Number(timeOf(a) - timeOf(b)) || Number(a.observedTimeNs - b.observedTimeNs) || (idA < idB ? -1 : 1)
}
