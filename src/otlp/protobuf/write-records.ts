// The field numbers are those in proto/, and a test holds the two together.
import type {
  Attributes,
  AttributeValue,
  EntityRef,
  LogRecord,
  Resource,
  Scope,
  Span,
  SpanEvent,
  SpanLink,
} from '../types.ts'
import type { Writer } from './writer.ts'

function writeValue(writer: Writer, field: number, value: AttributeValue): void {
  const start = writer.open(field)
  if (typeof value === 'string') writer.alwaysString(1, value)
  else if (typeof value === 'boolean') writer.alwaysInt(2, value ? 1n : 0n)
  else if (typeof value === 'bigint') writer.alwaysInt(3, value)
  else if (typeof value === 'number') writer.alwaysDouble(4, value)
  else if (Array.isArray(value)) writeArray(writer, value)
  else if (value instanceof Map) writeMap(writer, value)
  else if (value !== null) writer.alwaysBytes(7, value)
  writer.close(start)
}

function writeArray(writer: Writer, items: AttributeValue[]): void {
  const start = writer.open(5)
  for (const item of items) writeValue(writer, 1, item)
  writer.close(start)
}

function writeMap(writer: Writer, entries: Attributes): void {
  const start = writer.open(6)
  writeAttributes(writer, 1, entries)
  writer.close(start)
}

function writeAttributes(writer: Writer, field: number, attributes: Attributes): void {
  for (const [key, value] of attributes) {
    const start = writer.open(field)
    writer.string(1, key)
    writeValue(writer, 2, value)
    writer.close(start)
  }
}

function writeEntityRef(writer: Writer, ref: EntityRef): void {
  const start = writer.open(3)
  writer.string(1, ref.schemaUrl)
  writer.string(2, ref.type)
  for (const key of ref.idKeys) writer.alwaysString(3, key)
  for (const key of ref.descriptionKeys) writer.alwaysString(4, key)
  writer.close(start)
}

/** The fields of a ResourceSpans or ResourceLogs, but for its scopes. */
export function writeResource(writer: Writer, resource: Resource): void {
  const start = writer.open(1)
  writeAttributes(writer, 1, resource.attributes)
  writer.int(2, resource.droppedAttributesCount)
  for (const ref of resource.entityRefs) writeEntityRef(writer, ref)
  writer.close(start)
  writer.string(3, resource.schemaUrl)
}

/** The fields of a ScopeSpans or ScopeLogs, but for its records. */
export function writeScope(writer: Writer, scope: Scope): void {
  const start = writer.open(1)
  writer.string(1, scope.name)
  writer.string(2, scope.version)
  writeAttributes(writer, 3, scope.attributes)
  writer.int(4, scope.droppedAttributesCount)
  writer.close(start)
  writer.string(3, scope.schemaUrl)
}

function writeEvent(writer: Writer, event: SpanEvent): void {
  const start = writer.open(11)
  writer.fixed64(1, event.timeNs)
  writer.string(2, event.name)
  writeAttributes(writer, 3, event.attributes)
  writer.int(4, event.droppedAttributesCount)
  writer.close(start)
}

function writeLink(writer: Writer, link: SpanLink): void {
  const start = writer.open(13)
  writer.hex(1, link.traceId)
  writer.hex(2, link.spanId)
  writer.string(3, link.traceState)
  writeAttributes(writer, 4, link.attributes)
  writer.int(5, link.droppedAttributesCount)
  writer.fixed32(6, link.flags)
  writer.close(start)
}

function writeStatus(writer: Writer, span: Span): void {
  const start = writer.open(15)
  writer.string(2, span.statusMessage)
  writer.int(3, span.statusCode)
  writer.close(start)
}

export function writeSpan(writer: Writer, span: Span): void {
  writer.hex(1, span.traceId)
  writer.hex(2, span.spanId)
  writer.string(3, span.traceState)
  writer.hex(4, span.parentSpanId)
  writer.string(5, span.name)
  writer.int(6, span.kind)
  writer.fixed64(7, span.startNs)
  writer.fixed64(8, span.endNs)
  writeAttributes(writer, 9, span.attributes)
  writer.int(10, span.droppedAttributesCount)
  for (const event of span.events) writeEvent(writer, event)
  writer.int(12, span.droppedEventsCount)
  for (const link of span.links) writeLink(writer, link)
  writer.int(14, span.droppedLinksCount)
  writeStatus(writer, span)
  writer.fixed32(16, span.flags)
}

export function writeLog(writer: Writer, record: LogRecord): void {
  writer.fixed64(1, record.timeNs)
  writer.int(2, record.severityNumber)
  writer.string(3, record.severityText)
  if (record.body !== null) writeValue(writer, 5, record.body)
  writeAttributes(writer, 6, record.attributes)
  writer.int(7, record.droppedAttributesCount)
  writer.fixed32(8, record.flags)
  writer.hex(9, record.traceId)
  writer.hex(10, record.spanId)
  writer.fixed64(11, record.observedTimeNs)
  writer.string(12, record.eventName)
}
