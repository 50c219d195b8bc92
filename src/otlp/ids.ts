import { DecodeError } from './decoding.ts'
import type { LogRecord, Span } from './types.ts'

export const TRACE_ID_DIGITS = 32
export const SPAN_ID_DIGITS = 16

const ZERO_TRACE_ID = '0'.repeat(TRACE_ID_DIGITS)
const ZERO_SPAN_ID = '0'.repeat(SPAN_ID_DIGITS)

const isTraceId = (hex: string): boolean => hex.length === TRACE_ID_DIGITS && hex !== ZERO_TRACE_ID
const isSpanId = (hex: string): boolean => hex.length === SPAN_ID_DIGITS && hex !== ZERO_SPAN_ID

/** Refuses a span that cannot be placed in a trace. Some senders mark a root by a parent of zeros. */
export function settleSpanIds(span: Span): Span {
  if (!isTraceId(span.traceId)) throw new DecodeError('traceId must be 16 bytes (32 hex digits), not all zero')
  if (!isSpanId(span.spanId)) throw new DecodeError('spanId must be 8 bytes (16 hex digits), not all zero')
  if (span.parentSpanId === ZERO_SPAN_ID) span.parentSpanId = ''
  if (span.parentSpanId !== '' && !isSpanId(span.parentSpanId)) {
    throw new DecodeError('parentSpanId must be empty or 8 bytes (16 hex digits)')
  }
  return span
}

/** A log record with an invalid id is kept, attached to nothing. */
export function settleLogIds(record: LogRecord): LogRecord {
  if (!isTraceId(record.traceId)) record.traceId = ''
  if (!isSpanId(record.spanId)) record.spanId = ''
  return record
}
