// Phoenix's exports: the spans of its REST API and its download, and the rows of its client's data frame.
import { asObject, isObject, type JsonObject } from '../../support/json/values.ts'
import { type Decoded, Decoding } from '../decoding.ts'
import { readSpan, statusCodeOf } from '../json/records.ts'
import { idOf, isUnset, listOf, objectOf, stringOf } from '../json/scalars.ts'
import type { Attributes, Span, SpanEvent } from '../types.ts'
import { flatAttributes, naming, resourceWith, scopeNamed, spanWith, timeOf } from './plain-records.ts'

const KIND = 'openinference.span.kind'
const MAX_PATH = 12
const COLUMN_PREFIX = 'attributes.'
/** JSON that Phoenix takes apart into keys. */
const TAKEN_APART = ['metadata', 'langsmith.metadata.usage_metadata']
/** What Phoenix works out from the GenAI conventions, and adds to a span. It says less than they do. */
const DERIVED =
  /^(?:llm\.(?:model_name|provider|system|finish_reason|invocation_parameters|(?:tools|token_count|(?:in|out)put_messages)\..*)|(?:tool|agent|input|output|retrieval|embedding)\..*|openinference\.span\.kind)$/

const isOtlpSpan = (json: JsonObject): boolean => 'span_id' in json && 'start_time_unix_nano' in json

export function isPhoenixSpan(json: unknown): boolean {
  if (!isObject(json)) return false
  const isRow = 'context.span_id' in json && !isObject(json['context.span_id'])
  return isOtlpSpan(json) || ('span_kind' in json && ('context' in json || isRow))
}

export function decodePhoenixSpans(items: readonly unknown[]): Decoded {
  const decoding = new Decoding()
  const [resource, scope] = [resourceWith(), scopeNamed()]
  decoding.isolateEach(items, (item) => {
    const json = objectOf(item, 'a span')
    const spanId = json.span_id ?? json['context.span_id'] ?? asObject(json.context).span_id
    const read = () => (isOtlpSpan(json) ? readSpan(json, resource, scope, decoding) : toSpan(json, spanId))
    decoding.result.spans.push({ ...naming('span', spanId, read), resource })
  })
  return restorePhoenixSpans(decoding.result)
}

/** Its download as OTLP names no resource and no scope. */
export function isPhoenixRequest(json: JsonObject): boolean {
  const isBare = (envelope: unknown, key: string): boolean => Object.keys(asObject(envelope)).join() === key
  const [resource, other] = Array.isArray(json.resource_spans) ? json.resource_spans : []
  const scopes = asObject(resource).scope_spans
  return !other && isBare(resource, 'scope_spans') && Array.isArray(scopes) && isBare(scopes[0], 'spans')
}

/** Undoes what Phoenix did to the spans that it was sent, as far as can be. */
export function restorePhoenixSpans(decoded: Decoded): Decoded {
  const langChain = scopeNamed('openinference.instrumentation.langchain')
  for (const span of decoded.spans) {
    const { attributes } = span
    // No export has the scope, by which LangChain's "agents" are told from real ones.
    if (attributes.has('metadata.ls_integration') || attributes.has('metadata.langgraph_node')) span.scope = langChain
    if (attributes.get(KIND) === 'UNKNOWN') attributes.delete(KIND)
    if (hasDerived(attributes)) for (const key of attributes.keys()) if (DERIVED.test(key)) attributes.delete(key)
    for (const name of TAKEN_APART) join(attributes, name)
  }
  return decoded
}

/** Whether the span was sent in the GenAI conventions. One that has both may have its content only in OpenInference's. */
function hasDerived(attributes: Attributes): boolean {
  const keys = [...attributes.keys()]
  const has = (pattern: RegExp): boolean => keys.some((key) => pattern.test(key))
  if (!has(/^gen_ai\.(?:operation\.name|request\.model)$/)) return false
  if (has(/^llm\.token_count\./) && !has(/^gen_ai\.usage\./)) return false
  return (
    !has(/^(?:llm\.input_messages\.|input\.value$)/) ||
    has(/^gen_ai\.(?:input\.|prompt|tool\.call\.arguments|retrieval\.)/)
  )
}

function join(attributes: Attributes, name: string): void {
  const entries = [...attributes].filter(([key]) => key.startsWith(`${name}.`))
  if (entries.length === 0 || attributes.has(name)) return
  const whole: Record<string, unknown> = Object.create(null)
  for (const [key, value] of entries) {
    attributes.delete(key)
    const path = key.slice(name.length + 1).split('.', MAX_PATH)
    let parent = whole
    for (const step of path.slice(0, -1)) {
      if (!isObject(parent[step]) || parent[step] instanceof Map) parent[step] = Object.create(null)
      parent = parent[step] as Record<string, unknown>
    }
    parent[path.at(-1) ?? ''] = value
  }
  attributes.set(
    name,
    JSON.stringify(whole, (_, value) => (typeof value === 'bigint' ? Number(value) : value)),
  )
}

function toSpan(json: JsonObject, spanId: unknown): Span {
  const columns = Object.entries(json).filter(([key]) => key.startsWith(COLUMN_PREFIX))
  const attributes = flatAttributes({
    [KIND]: json.span_kind,
    ...objectOf(json.attributes, 'attributes'),
    ...Object.fromEntries(columns.map(([key, value]) => [key.slice(COLUMN_PREFIX.length), value])),
  })
  const startNs = timeOf(json.start_time, 'start_time')
  return spanWith({
    traceId: idOf(json['context.trace_id'] ?? asObject(json.context).trace_id, 'trace_id'),
    spanId: idOf(spanId, 'span_id'),
    parentSpanId: idOf(json.parent_id, 'parent_id'),
    name: stringOf(json.name, 'name'),
    startNs,
    endNs: timeOf(json.end_time, 'end_time'),
    attributes,
    events: listOf(json.events, 'events').map((event) => toEvent(objectOf(event, 'an event'), startNs)),
    statusCode: statusCodeOf(json.status_code),
    statusMessage: stringOf(json.status_message, 'status_message'),
  })
}

function toEvent({ name, timestamp, attributes }: JsonObject, startNs: bigint): SpanEvent {
  return {
    name: stringOf(name, "an event's name"),
    timeNs: isUnset(timestamp) ? startNs : timeOf(timestamp, "an event's timestamp"),
    attributes: flatAttributes(objectOf(attributes, 'attributes')),
    droppedAttributesCount: 0,
  }
}
