// From the SDK's records to ours, as an exporter and the receiver would do it. What no check reads is left empty.
import type { HrTime } from '@opentelemetry/api'
import type { Attributes, AttributeValue, LogRecord, Resource, Scope, Span } from '../otlp/types.ts'
import type { OtelLogRecord, OtelResource, OtelScope, OtelSpan } from './otel.ts'

const NS_PER_SECOND = 1_000_000_000n
/** The body of a log record can be any object. */
const MAX_DEPTH = 32

export function parentIdOf(span: OtelSpan): string {
  return span.parentSpanContext?.spanId ?? span.parentSpanId ?? ''
}

export function toSpan(span: OtelSpan): Span {
  const { traceId, spanId, traceFlags } = span.spanContext()
  return {
    resource: toResource(span.resource),
    scope: toScope(span.instrumentationScope ?? span.instrumentationLibrary),
    traceId: traceId.toLowerCase(),
    spanId,
    parentSpanId: parentIdOf(span),
    traceState: '',
    flags: traceFlags,
    name: span.name,
    // OTLP keeps 0 for a kind that is not stated.
    kind: span.kind + 1,
    startNs: toNanoseconds(span.startTime),
    endNs: toNanoseconds(span.endTime),
    attributes: toAttributes(span.attributes),
    droppedAttributesCount: span.droppedAttributesCount ?? 0,
    events: span.events.map(({ name, time, attributes = {} }) => ({
      name,
      timeNs: toNanoseconds(time),
      attributes: toAttributes(attributes),
      droppedAttributesCount: 0,
    })),
    droppedEventsCount: span.droppedEventsCount ?? 0,
    links: [],
    droppedLinksCount: 0,
    statusCode: span.status.code,
    statusMessage: span.status.message ?? '',
  }
}

export function toLogRecord(record: OtelLogRecord): LogRecord {
  return {
    resource: toResource(record.resource),
    scope: toScope(record.instrumentationScope),
    traceId: record.spanContext?.traceId.toLowerCase() ?? '',
    spanId: record.spanContext?.spanId ?? '',
    flags: record.spanContext?.traceFlags ?? 0,
    timeNs: toNanoseconds(record.hrTime),
    observedTimeNs: toNanoseconds(record.hrTimeObserved),
    severityNumber: 0,
    severityText: '',
    eventName: record.eventName ?? '',
    body: toValue(record.body, []),
    attributes: toAttributes(record.attributes),
    droppedAttributesCount: record.droppedAttributesCount ?? 0,
  }
}

function toResource({ attributes }: OtelResource): Resource {
  return { attributes: toAttributes(attributes), droppedAttributesCount: 0, entityRefs: [], schemaUrl: '' }
}

function toScope(scope: OtelScope | undefined): Scope {
  const { name = '', version = '' } = scope ?? {}
  return { name, version, attributes: new Map(), droppedAttributesCount: 0, schemaUrl: '' }
}

function toNanoseconds([seconds, nanoseconds]: HrTime): bigint {
  return BigInt(Math.trunc(seconds)) * NS_PER_SECOND + BigInt(Math.trunc(nanoseconds))
}

function toAttributes(values: object, holders: readonly object[] = []): Attributes {
  const attributes: Attributes = new Map()
  for (const [key, value] of Object.entries(values))
    if (value !== undefined) attributes.set(key, toValue(value, holders))
  return attributes
}

function toValue(value: unknown, holders: readonly object[]): AttributeValue {
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : value
  if (typeof value === 'string' || typeof value === 'boolean' || value instanceof Uint8Array) return value
  if (typeof value !== 'object' || value === null || holders.length >= MAX_DEPTH || holders.includes(value)) return null
  const inside = [...holders, value]
  return Array.isArray(value) ? value.map((item) => toValue(item, inside)) : toAttributes(value, inside)
}
