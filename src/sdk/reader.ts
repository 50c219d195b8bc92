import { LRUCache } from 'lru-cache'
import type { Setup } from '../config/setup.ts'
import type { Operation } from '../dialects/operation.ts'
import { CLOCK_SLACK_NS } from '../history/placement.ts'
import { sizeOfBatch, sizeOfSpan } from '../otlp/size.ts'
import type { LogRecord, Span } from '../otlp/types.ts'
import { toLogRecord, toSpan } from './convert.ts'
import { OpenSpans } from './open-spans.ts'
import type { OtelLogRecord, OtelSpan } from './otel.ts'

/** A span's log records can come before its end or after it. */
interface Records {
  readonly span?: Span
  readonly logs: readonly LogRecord[]
  readonly bytes: number
}

const RECORDS_BYTES = 16 * 1024 * 1024
const MAX_LOGS_OF_SPAN = 2000

/** Turns what the application records into operations, as it happens. */
export class Reader {
  /** Whether ended spans are kept for a while, for log records that follow them. */
  expectsLogs = false
  readonly open = new OpenSpans((span) => this.map(this.redact(toSpan(span)), []))
  private readonly records = new LRUCache<string, Records>({
    maxSize: RECORDS_BYTES,
    sizeCalculation: ({ bytes }) => Math.max(1, Math.ceil(bytes)),
  })
  private lastEndNs = 0n

  constructor(private readonly setup: Setup) {}

  start(span: OtelSpan): void {
    this.open.start(span)
  }

  end(ended: OtelSpan): Operation {
    this.open.end(ended)
    const span = this.redact(this.inOrder(toSpan(ended)))
    const { logs = [], bytes = 0 } = this.records.get(span.spanId) ?? {}
    if (this.expectsLogs) this.records.set(span.spanId, { span, logs, bytes: bytes + sizeOfSpan(span) })
    return this.open.complete(this.map(span, logs))
  }

  /** Gives the calls that the record stands for, and a fuller reading of its span if that has ended. */
  emit(record: OtelLogRecord): Operation[] {
    const { spans, logs: added } = this.setup.prepare({ spans: [], logs: [toLogRecord(record)] })
    const operations = spans.map((span) => this.map(span, []))
    const spanId = added[0]?.spanId
    if (!spanId) return operations
    const { span, logs: earlier = [], bytes = 0 } = this.records.get(spanId) ?? {}
    if (earlier.length >= MAX_LOGS_OF_SPAN) return operations
    const logs = [...earlier, ...added]
    this.records.set(spanId, { span, logs, bytes: bytes + sizeOfBatch({ spans: [], logs: added }) })
    return span ? [...operations, this.open.complete(this.map(span, logs))] : operations
  }

  /** The SDK rounds a span's start to the millisecond, which shuffles quick spans. Here their true order is known. */
  private inOrder(span: Span): Span {
    const earlyByNs = this.lastEndNs - span.endNs
    if (earlyByNs >= 0n && earlyByNs < CLOCK_SLACK_NS) span.endNs = this.lastEndNs + 1n
    this.lastEndNs = span.endNs
    return span
  }

  private redact(span: Span): Span {
    return this.setup.prepare({ spans: [span], logs: [] }).spans[0] ?? span
  }

  private map(span: Span, logs: readonly LogRecord[]): Operation {
    return this.setup.mapper(span, logs)
  }
}
