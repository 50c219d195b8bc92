import type { JsonObject } from '../../support/json/values.ts'
import { type Enveloped, groupByEnvelope } from '../envelopes.ts'
import type { Attributes, AttributeValue, LogRecord, Resource, Scope, Span } from '../types.ts'
import { type EnvelopeKeys, LOG_KEYS, TRACE_KEYS } from './decode.ts'

/** Leaves out the fields that hold their default, as the JSON mapping does. */
function compact(fields: JsonObject): JsonObject {
  const json: Record<string, unknown> = {}
  for (const [key, value] of Object.entries(fields)) {
    const isDefault = value === '' || value === 0 || value === 0n || (Array.isArray(value) && value.length === 0)
    if (!isDefault) json[key] = typeof value === 'bigint' ? String(value) : value
  }
  return json
}

function doubleToJson(value: number): number | string {
  if (Object.is(value, -0)) return '-0'
  return Number.isFinite(value) ? value : String(value)
}

function valueToJson(value: AttributeValue): JsonObject {
  if (typeof value === 'string') return { stringValue: value }
  if (typeof value === 'boolean') return { boolValue: value }
  if (typeof value === 'bigint') return { intValue: String(value) }
  if (typeof value === 'number') return { doubleValue: doubleToJson(value) }
  if (Array.isArray(value)) return { arrayValue: { values: value.map(valueToJson) } }
  if (value instanceof Map) return { kvlistValue: { values: attributesToJson(value) } }
  return value === null ? {} : { bytesValue: Buffer.from(value).toString('base64') }
}

function attributesToJson(attributes: Attributes): JsonObject[] {
  return Array.from(attributes, ([key, value]) => ({ key, value: valueToJson(value) }))
}

function attributeFields(owner: { attributes: Attributes; droppedAttributesCount: number }): JsonObject {
  return { attributes: attributesToJson(owner.attributes), droppedAttributesCount: owner.droppedAttributesCount }
}

function resourceToJson(resource: Resource): JsonObject {
  return compact({ ...attributeFields(resource), entityRefs: resource.entityRefs.map((ref) => compact({ ...ref })) })
}

function scopeToJson(scope: Scope): JsonObject {
  return compact({ name: scope.name, version: scope.version, ...attributeFields(scope) })
}

function spanToJson(span: Span): JsonObject {
  return compact({
    traceId: span.traceId,
    spanId: span.spanId,
    parentSpanId: span.parentSpanId,
    traceState: span.traceState,
    flags: span.flags,
    name: span.name,
    kind: span.kind,
    startTimeUnixNano: span.startNs,
    endTimeUnixNano: span.endNs,
    ...attributeFields(span),
    events: span.events.map((event) =>
      compact({ timeUnixNano: event.timeNs, name: event.name, ...attributeFields(event) }),
    ),
    droppedEventsCount: span.droppedEventsCount,
    links: span.links.map((link) => compact({ ...link, ...attributeFields(link) })),
    droppedLinksCount: span.droppedLinksCount,
    status: compact({ code: span.statusCode, message: span.statusMessage }),
  })
}

function logToJson(record: LogRecord): JsonObject {
  return compact({
    traceId: record.traceId,
    spanId: record.spanId,
    flags: record.flags,
    timeUnixNano: record.timeNs,
    observedTimeUnixNano: record.observedTimeNs,
    severityNumber: record.severityNumber,
    severityText: record.severityText,
    eventName: record.eventName,
    body: record.body === null ? undefined : valueToJson(record.body),
    ...attributeFields(record),
  })
}

function encodeRequest<Item extends Enveloped>(
  records: readonly Item[],
  keys: EnvelopeKeys,
  toJson: (record: Item) => JsonObject,
): string {
  const scopeEnvelope = ([scope, siblings]: [Scope, Item[]]): JsonObject =>
    compact({ scope: scopeToJson(scope), schemaUrl: scope.schemaUrl, [keys.records[0]]: siblings.map(toJson) })
  const resourceEnvelope = ([resource, scopes]: [Resource, Map<Scope, Item[]>]): JsonObject =>
    compact({
      resource: resourceToJson(resource),
      schemaUrl: resource.schemaUrl,
      [keys.scopes[0]]: Array.from(scopes, scopeEnvelope),
    })
  return JSON.stringify({ [keys.resources[0]]: Array.from(groupByEnvelope(records), resourceEnvelope) })
}

/** An OTLP/JSON request, on one line. */
export function encodeTracesJson(spans: readonly Span[]): string {
  return encodeRequest(spans, TRACE_KEYS, spanToJson)
}

/** An OTLP/JSON request, on one line. */
export function encodeLogsJson(records: readonly LogRecord[]): string {
  return encodeRequest(records, LOG_KEYS, logToJson)
}
