import type { Attributes, AttributeValue, Batch, LogRecord, Span } from './types.ts'

const RECORD_OVERHEAD = 400
const VALUE_OVERHEAD = 32

/** Roughly the memory that these records hold, for queues and caches that are bounded in bytes. */
export function sizeOfBatch({ spans, logs }: Batch): number {
  return sum(spans, sizeOfSpan) + sum(logs, sizeOfLog)
}

export function sizeOfSpan(span: Span): number {
  const parts = sum([...span.events, ...span.links], ({ attributes }) => VALUE_OVERHEAD + sizeOfAttributes(attributes))
  return RECORD_OVERHEAD + span.name.length + span.statusMessage.length + sizeOfAttributes(span.attributes) + parts
}

export function sizeOfLog(log: LogRecord): number {
  return RECORD_OVERHEAD + sizeOfValue(log.body) + sizeOfAttributes(log.attributes)
}

function sizeOfAttributes(attributes: Attributes): number {
  let size = 0
  for (const [key, value] of attributes) size += key.length + sizeOfValue(value)
  return size
}

function sizeOfValue(value: AttributeValue): number {
  if (typeof value === 'string' || value instanceof Uint8Array) return VALUE_OVERHEAD + value.length
  if (Array.isArray(value)) return VALUE_OVERHEAD + sum(value, sizeOfValue)
  return VALUE_OVERHEAD + (value instanceof Map ? sizeOfAttributes(value) : 0)
}

function sum<T>(items: readonly T[], sizeOf: (item: T) => number): number {
  let total = 0
  for (const item of items) total += sizeOf(item)
  return total
}
