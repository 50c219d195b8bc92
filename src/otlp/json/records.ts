import type { JsonObject } from '../../support/json/values.ts'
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
import {
  booleanOf,
  bytesOf,
  doubleOf,
  enumReader,
  idOf,
  int64OrDoubleOf,
  isUnset,
  listOf,
  objectOf,
  parseId,
  stringOf,
  uint32Of,
  uint64Of,
} from './scalars.ts'

const SEVERITIES = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR', 'FATAL'].flatMap((level) =>
  ['', '2', '3', '4'].map((grade) => level + grade),
)
const SPAN_KINDS = ['UNSPECIFIED', 'INTERNAL', 'SERVER', 'CLIENT', 'PRODUCER', 'CONSUMER']

export const spanKindOf = enumReader('kind', 'SPAN_KIND_', SPAN_KINDS)
export const statusCodeOf = enumReader('status.code', 'STATUS_CODE_', ['UNSET', 'OK', 'ERROR'])
const severityOf = enumReader('severityNumber', 'SEVERITY_NUMBER_', ['UNSPECIFIED', ...SEVERITIES])

function readValue(json: unknown, decoding: Decoding, depth: number): AttributeValue {
  decoding.countValues()
  const value = objectOf(json, 'a value')
  const string = value.stringValue ?? value.string_value
  if (!isUnset(string)) return stringOf(string, 'stringValue')
  const int = value.intValue ?? value.int_value
  if (!isUnset(int)) return int64OrDoubleOf(int, 'intValue')
  const double = value.doubleValue ?? value.double_value
  if (!isUnset(double)) return doubleOf(double, 'doubleValue')
  const bool = value.boolValue ?? value.bool_value
  if (!isUnset(bool)) return booleanOf(bool, 'boolValue')
  const array = value.arrayValue ?? value.array_value
  if (!isUnset(array)) {
    decoding.checkDepth(depth + 1)
    const items = listOf(objectOf(array, 'arrayValue').values, 'arrayValue.values')
    return items.map((item) => readValue(item, decoding, depth + 1))
  }
  const map = value.kvlistValue ?? value.kvlist_value
  if (!isUnset(map)) {
    decoding.checkDepth(depth + 1)
    return readAttributes(objectOf(map, 'kvlistValue').values, decoding, depth + 1)
  }
  const bytes = value.bytesValue ?? value.bytes_value
  return isUnset(bytes) ? null : bytesOf(bytes, 'bytesValue')
}

function readAttributes(json: unknown, decoding: Decoding, depth = 0): Attributes {
  const attributes = decoding.newAttributes()
  for (const item of listOf(json, 'attributes')) {
    const { key, value } = objectOf(item, 'an attribute')
    attributes.set(stringOf(key, "an attribute's key"), readValue(value, decoding, depth))
    decoding.checkAttributeCount(attributes.size)
  }
  return attributes
}

const droppedAttributesOf = (json: JsonObject): number =>
  uint32Of(json.droppedAttributesCount ?? json.dropped_attributes_count, 'droppedAttributesCount')

const schemaUrlOf = (json: JsonObject): string => stringOf(json.schemaUrl ?? json.schema_url, 'schemaUrl')

const stringsOf = (json: unknown, field: string): string[] => listOf(json, field).map((item) => stringOf(item, field))

function readEntityRef(item: unknown): EntityRef {
  const json = objectOf(item, 'an entity reference')
  return {
    schemaUrl: schemaUrlOf(json),
    type: stringOf(json.type, 'type'),
    idKeys: stringsOf(json.idKeys ?? json.id_keys, 'idKeys'),
    descriptionKeys: stringsOf(json.descriptionKeys ?? json.description_keys, 'descriptionKeys'),
  }
}

/** From a ResourceSpans or ResourceLogs. */
export function readResource(envelope: JsonObject, decoding: Decoding): Resource {
  const json = objectOf(envelope.resource, 'resource')
  return {
    attributes: readAttributes(json.attributes, decoding),
    droppedAttributesCount: droppedAttributesOf(json),
    entityRefs: listOf(json.entityRefs ?? json.entity_refs, 'entityRefs').map(readEntityRef),
    schemaUrl: schemaUrlOf(envelope),
  }
}

/** From a ScopeSpans or ScopeLogs. Before OTLP 1.0, and still in Tempo, a scope is an instrumentation library. */
export function readScope(envelope: JsonObject, decoding: Decoding): Scope {
  const json = objectOf(envelope.scope ?? envelope.instrumentationLibrary ?? envelope.instrumentation_library, 'scope')
  return {
    name: stringOf(json.name, 'scope.name'),
    version: stringOf(json.version, 'scope.version'),
    attributes: readAttributes(json.attributes, decoding),
    droppedAttributesCount: droppedAttributesOf(json),
    schemaUrl: schemaUrlOf(envelope),
  }
}

function readEvent(item: unknown, decoding: Decoding): SpanEvent {
  const json = objectOf(item, 'an event')
  return {
    timeNs: uint64Of(json.timeUnixNano ?? json.time_unix_nano, 'timeUnixNano'),
    name: stringOf(json.name, "an event's name"),
    attributes: readAttributes(json.attributes, decoding),
    droppedAttributesCount: droppedAttributesOf(json),
  }
}

function readLink(item: unknown, decoding: Decoding): SpanLink {
  const json = objectOf(item, 'a link')
  return {
    traceId: idOf(json.traceId ?? json.trace_id, "a link's traceId"),
    spanId: idOf(json.spanId ?? json.span_id, "a link's spanId"),
    traceState: stringOf(json.traceState ?? json.trace_state, 'traceState'),
    attributes: readAttributes(json.attributes, decoding),
    droppedAttributesCount: droppedAttributesOf(json),
    flags: uint32Of(json.flags, 'flags'),
  }
}

export function readSpan(item: unknown, resource: Resource, scope: Scope, decoding: Decoding): Span {
  const json = objectOf(item, 'a span')
  const status = objectOf(json.status, 'status')
  return settleSpanIds({
    resource,
    scope,
    traceId: idOf(json.traceId ?? json.trace_id, 'traceId'),
    spanId: idOf(json.spanId ?? json.span_id, 'spanId'),
    parentSpanId: idOf(json.parentSpanId ?? json.parent_span_id, 'parentSpanId'),
    traceState: stringOf(json.traceState ?? json.trace_state, 'traceState'),
    flags: uint32Of(json.flags, 'flags'),
    name: stringOf(json.name, 'name'),
    kind: spanKindOf(json.kind),
    startNs: uint64Of(json.startTimeUnixNano ?? json.start_time_unix_nano, 'startTimeUnixNano'),
    endNs: uint64Of(json.endTimeUnixNano ?? json.end_time_unix_nano, 'endTimeUnixNano'),
    attributes: readAttributes(json.attributes, decoding),
    droppedAttributesCount: droppedAttributesOf(json),
    events: listOf(json.events, 'events').map((event) => readEvent(event, decoding)),
    droppedEventsCount: uint32Of(json.droppedEventsCount ?? json.dropped_events_count, 'droppedEventsCount'),
    links: listOf(json.links, 'links').map((link) => readLink(link, decoding)),
    droppedLinksCount: uint32Of(json.droppedLinksCount ?? json.dropped_links_count, 'droppedLinksCount'),
    statusCode: statusCodeOf(status.code),
    statusMessage: stringOf(status.message, 'status.message'),
  })
}

export function readLog(item: unknown, resource: Resource, scope: Scope, decoding: Decoding): LogRecord {
  const json = objectOf(item, 'a log record')
  return settleLogIds({
    resource,
    scope,
    traceId: parseId(json.traceId ?? json.trace_id) ?? '',
    spanId: parseId(json.spanId ?? json.span_id) ?? '',
    flags: uint32Of(json.flags, 'flags'),
    timeNs: uint64Of(json.timeUnixNano ?? json.time_unix_nano, 'timeUnixNano'),
    observedTimeNs: uint64Of(json.observedTimeUnixNano ?? json.observed_time_unix_nano, 'observedTimeUnixNano'),
    severityNumber: severityOf(json.severityNumber ?? json.severity_number),
    severityText: stringOf(json.severityText ?? json.severity_text, 'severityText'),
    eventName: stringOf(json.eventName ?? json.event_name, 'eventName'),
    body: readValue(json.body, decoding, 0),
    attributes: readAttributes(json.attributes, decoding),
    droppedAttributesCount: droppedAttributesOf(json),
  })
}
