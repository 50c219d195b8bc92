// Jaeger's JSON, as its UI downloads it and its query API returns it, put back into OTLP/JSON.

import { isObject, type JsonObject } from '../../support/json/values.ts'
import { type Decoded, Decoding } from '../decoding.ts'
import { SPAN_ID_DIGITS, TRACE_ID_DIGITS } from '../ids.ts'
import { readResource, readScope, readSpan } from '../json/records.ts'
import { listOf, objectOf, uint64Of } from '../json/scalars.ts'
import { type Resource, type Scope, STATUS_ERROR } from '../types.ts'
import { padId } from './short-ids.ts'

const NS_PER_MICROSECOND = 1000n
const VALUE_FIELDS = new Map([
  ['bool', 'boolValue'],
  ['int64', 'intValue'],
  ['float64', 'doubleValue'],
  ['binary', 'bytesValue'],
])

/** Tags, some of which stand for fields of an OTLP span. Those are taken out, and the rest become attributes. */
class Tags {
  private readonly tags: Map<unknown, JsonObject>

  constructor(json: unknown) {
    const tags = listOf(json, 'tags').map((tag) => objectOf(tag, 'a tag'))
    this.tags = new Map(tags.map((tag) => [tag.key, tag]))
  }

  take(key: string): unknown {
    const value = this.tags.get(key)?.value
    this.tags.delete(key)
    return value
  }

  /** Takes `error`, unless it holds something other than the flag that Jaeger sets. */
  takeErrorFlag(): boolean {
    const value = this.tags.get('error')?.value
    return (value === true || value === 'true') && this.tags.delete('error')
  }

  toAttributes(): JsonObject[] {
    return Array.from(this.tags.values(), ({ key, type, value }) => {
      const field = typeof type === 'string' ? VALUE_FIELDS.get(type.toLowerCase()) : undefined
      if (field) return { key, value: { [field]: value } }
      return {
        key,
        value: { stringValue: typeof value === 'number' || typeof value === 'boolean' ? String(value) : value },
      }
    })
  }
}

const nanosOf = (micros: unknown, field: string): bigint => uint64Of(micros, field) * NS_PER_MICROSECOND

function idsOf(json: JsonObject): { traceId: unknown; spanId: unknown } {
  return { traceId: padId(json.traceID, TRACE_ID_DIGITS), spanId: padId(json.spanID, SPAN_ID_DIGITS) }
}

function toEvent(item: unknown): JsonObject {
  const log = objectOf(item, 'a log')
  const fields = new Tags(log.fields)
  const timeUnixNano = String(nanosOf(log.timestamp, 'timestamp'))
  return { timeUnixNano, name: fields.take('event'), attributes: fields.toAttributes() }
}

function toOtlpSpan(span: JsonObject, tags: Tags): JsonObject {
  const ids = idsOf(span)
  const references = listOf(span.references, 'references').map((reference) => objectOf(reference, 'a reference'))
  const parent = references.find((one) => one.refType === 'CHILD_OF' && idsOf(one).traceId === ids.traceId)
  const start = nanosOf(span.startTime, 'startTime')
  const code = tags.take('otel.status_code')
  return {
    ...ids,
    parentSpanId: padId(parent?.spanID ?? span.parentSpanID, SPAN_ID_DIGITS),
    name: span.operationName,
    flags: span.flags,
    kind: tags.take('span.kind'),
    traceState: tags.take('w3c.tracestate'),
    startTimeUnixNano: String(start),
    endTimeUnixNano: String(start + nanosOf(span.duration, 'duration')),
    status: { code: tags.takeErrorFlag() ? STATUS_ERROR : code, message: tags.take('otel.status_description') },
    events: listOf(span.logs, 'logs').map(toEvent),
    links: references.filter((reference) => reference !== parent).map(idsOf),
    attributes: tags.toAttributes(),
  }
}

function toOtlpResource(item: unknown): JsonObject {
  const { serviceName, tags } = objectOf(item, 'a process')
  const name = serviceName === undefined ? [] : [{ key: 'service.name', value: { stringValue: serviceName } }]
  return { resource: { attributes: [...name, ...new Tags(tags).toAttributes()] } }
}

function takeScope(tags: Tags): JsonObject {
  const part = (name: string): unknown => tags.take(`otel.scope.${name}`) ?? tags.take(`otel.library.${name}`)
  return { name: part('name'), version: part('version') }
}

export function isJaegerTrace(json: JsonObject): boolean {
  return Array.isArray(json.spans) && ('traceID' in json || 'processes' in json)
}

export function decodeJaegerTrace(trace: JsonObject): Decoded {
  const decoding = new Decoding()
  const processes = new Map<unknown, unknown>(isObject(trace.processes) ? Object.entries(trace.processes) : [])
  const resources = new Map<unknown, Resource>()
  const scopes = new Map<string, Scope>()
  decoding.isolateEach(listOf(trace.spans, 'spans'), (item) => {
    const span = objectOf(item, 'a span')
    const tags = new Tags(span.tags)
    const origin = span.process ?? processes.get(span.processID)
    const resource = resources.get(origin) ?? readResource(toOtlpResource(origin), decoding)
    resources.set(origin, resource)
    const named = readScope({ scope: takeScope(tags) }, decoding)
    const scopeKey = JSON.stringify([named.name, named.version])
    const scope = scopes.get(scopeKey) ?? named
    scopes.set(scopeKey, scope)
    decoding.result.spans.push(readSpan(toOtlpSpan(span, tags), resource, scope, decoding))
  })
  return decoding.result
}
