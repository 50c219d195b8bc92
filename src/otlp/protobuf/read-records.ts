// The field numbers are those in proto/, and a test holds the two together.
import type { Decoding } from '../decoding.ts'
import { settleLogIds, settleSpanIds } from '../ids.ts'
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
import type { Reader } from './reader.ts'

function readValue(reader: Reader, decoding: Decoding, depth: number): AttributeValue {
  decoding.countValues()
  let value: AttributeValue = null
  while (reader.next()) {
    if (reader.field === 1) value = reader.string()
    else if (reader.field === 2) value = reader.bool()
    else if (reader.field === 3) value = reader.int64()
    else if (reader.field === 4) value = reader.double()
    else if (reader.field === 5) value = readArray(reader.message(), decoding, depth + 1)
    else if (reader.field === 6) value = readMap(reader.message(), decoding, depth + 1)
    else if (reader.field === 7) value = readBytes(reader, decoding)
    else reader.skip()
  }
  return value
}

function readBytes(reader: Reader, decoding: Decoding): Uint8Array {
  decoding.countObject()
  return reader.bytes()
}

function readArray(reader: Reader, decoding: Decoding, depth: number): AttributeValue[] {
  decoding.checkDepth(depth)
  decoding.countObject()
  const items: AttributeValue[] = []
  while (reader.next()) {
    if (reader.field === 1) items.push(readValue(reader.message(), decoding, depth))
    else reader.skip()
  }
  return items
}

function readMap(reader: Reader, decoding: Decoding, depth: number): Attributes {
  decoding.checkDepth(depth)
  const entries = decoding.newAttributes()
  while (reader.next()) {
    if (reader.field === 1) readAttribute(reader.message(), entries, decoding, depth)
    else reader.skip()
  }
  return entries
}

function readAttribute(reader: Reader, into: Attributes, decoding: Decoding, depth = 0): void {
  let key = ''
  let value: AttributeValue = null
  while (reader.next()) {
    if (reader.field === 1) key = reader.key()
    else if (reader.field === 2) value = readValue(reader.message(), decoding, depth)
    else reader.skip()
  }
  if (value === null) decoding.countValues()
  into.set(key, value)
  decoding.checkAttributeCount(into.size)
}

function readEntityRef(reader: Reader, decoding: Decoding): EntityRef {
  decoding.countObject()
  const ref: EntityRef = { schemaUrl: '', type: '', idKeys: [], descriptionKeys: [] }
  while (reader.next()) {
    decoding.countValues()
    if (reader.field === 1) ref.schemaUrl = reader.string()
    else if (reader.field === 2) ref.type = reader.string()
    else if (reader.field === 3) ref.idKeys.push(reader.string())
    else if (reader.field === 4) ref.descriptionKeys.push(reader.string())
    else reader.skip()
  }
  return ref
}

export function readResource(reader: Reader, schemaUrl: string, decoding: Decoding): Resource {
  const resource: Resource = {
    attributes: decoding.newAttributes(),
    droppedAttributesCount: 0,
    entityRefs: [],
    schemaUrl,
  }
  while (reader.next()) {
    if (reader.field === 1) readAttribute(reader.message(), resource.attributes, decoding)
    else if (reader.field === 2) resource.droppedAttributesCount = reader.uint32()
    else if (reader.field === 3) resource.entityRefs.push(readEntityRef(reader.message(), decoding))
    else reader.skip()
  }
  return resource
}

export function readScope(reader: Reader, schemaUrl: string, decoding: Decoding): Scope {
  const scope: Scope = {
    name: '',
    version: '',
    attributes: decoding.newAttributes(),
    droppedAttributesCount: 0,
    schemaUrl,
  }
  while (reader.next()) {
    if (reader.field === 1) scope.name = reader.key()
    else if (reader.field === 2) scope.version = reader.key()
    else if (reader.field === 3) readAttribute(reader.message(), scope.attributes, decoding)
    else if (reader.field === 4) scope.droppedAttributesCount = reader.uint32()
    else reader.skip()
  }
  return scope
}

function readEvent(reader: Reader, decoding: Decoding): SpanEvent {
  const event: SpanEvent = { timeNs: 0n, name: '', attributes: decoding.newAttributes(), droppedAttributesCount: 0 }
  while (reader.next()) {
    if (reader.field === 1) event.timeNs = reader.fixed64()
    else if (reader.field === 2) event.name = reader.key()
    else if (reader.field === 3) readAttribute(reader.message(), event.attributes, decoding)
    else if (reader.field === 4) event.droppedAttributesCount = reader.uint32()
    else reader.skip()
  }
  return event
}

function readLink(reader: Reader, decoding: Decoding): SpanLink {
  const link: SpanLink = {
    traceId: '',
    spanId: '',
    traceState: '',
    attributes: decoding.newAttributes(),
    droppedAttributesCount: 0,
    flags: 0,
  }
  while (reader.next()) {
    if (reader.field === 1) link.traceId = reader.hex()
    else if (reader.field === 2) link.spanId = reader.hex()
    else if (reader.field === 3) link.traceState = reader.string()
    else if (reader.field === 4) readAttribute(reader.message(), link.attributes, decoding)
    else if (reader.field === 5) link.droppedAttributesCount = reader.uint32()
    else if (reader.field === 6) link.flags = reader.fixed32()
    else reader.skip()
  }
  return link
}

function readStatus(reader: Reader, span: Span): void {
  while (reader.next()) {
    if (reader.field === 2) span.statusMessage = reader.string()
    else if (reader.field === 3) span.statusCode = reader.int32()
    else reader.skip()
  }
}

export function readSpan(reader: Reader, resource: Resource, scope: Scope, decoding: Decoding): Span {
  decoding.countObject()
  const span: Span = {
    resource,
    scope,
    traceId: '',
    spanId: '',
    parentSpanId: '',
    traceState: '',
    flags: 0,
    name: '',
    kind: 0,
    startNs: 0n,
    endNs: 0n,
    attributes: decoding.newAttributes(),
    droppedAttributesCount: 0,
    events: [],
    droppedEventsCount: 0,
    links: [],
    droppedLinksCount: 0,
    statusCode: 0,
    statusMessage: '',
  }
  while (reader.next()) {
    if (reader.field === 9) readAttribute(reader.message(), span.attributes, decoding)
    else if (reader.field === 1) span.traceId = reader.hex()
    else if (reader.field === 2) span.spanId = reader.hex()
    else if (reader.field === 3) span.traceState = reader.string()
    else if (reader.field === 4) span.parentSpanId = reader.hex()
    else if (reader.field === 5) span.name = reader.key()
    else if (reader.field === 6) span.kind = reader.int32()
    else if (reader.field === 7) span.startNs = reader.fixed64()
    else if (reader.field === 8) span.endNs = reader.fixed64()
    else if (reader.field === 10) span.droppedAttributesCount = reader.uint32()
    else if (reader.field === 11) span.events.push(readEvent(reader.message(), decoding))
    else if (reader.field === 12) span.droppedEventsCount = reader.uint32()
    else if (reader.field === 13) span.links.push(readLink(reader.message(), decoding))
    else if (reader.field === 14) span.droppedLinksCount = reader.uint32()
    else if (reader.field === 15) readStatus(reader.message(), span)
    else if (reader.field === 16) span.flags = reader.fixed32()
    else reader.skip()
  }
  return settleSpanIds(span)
}

export function readLog(reader: Reader, resource: Resource, scope: Scope, decoding: Decoding): LogRecord {
  decoding.countObject()
  const record: LogRecord = {
    resource,
    scope,
    traceId: '',
    spanId: '',
    flags: 0,
    timeNs: 0n,
    observedTimeNs: 0n,
    severityNumber: 0,
    severityText: '',
    eventName: '',
    body: null,
    attributes: decoding.newAttributes(),
    droppedAttributesCount: 0,
  }
  while (reader.next()) {
    if (reader.field === 1) record.timeNs = reader.fixed64()
    else if (reader.field === 2) record.severityNumber = reader.int32()
    else if (reader.field === 3) record.severityText = reader.key()
    else if (reader.field === 5) record.body = readValue(reader.message(), decoding, 0)
    else if (reader.field === 6) readAttribute(reader.message(), record.attributes, decoding)
    else if (reader.field === 7) record.droppedAttributesCount = reader.uint32()
    else if (reader.field === 8) record.flags = reader.fixed32()
    else if (reader.field === 9) record.traceId = reader.hex()
    else if (reader.field === 10) record.spanId = reader.hex()
    else if (reader.field === 11) record.observedTimeNs = reader.fixed64()
    else if (reader.field === 12) record.eventName = reader.key()
    else reader.skip()
  }
  return settleLogIds(record)
}
