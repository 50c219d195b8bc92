// Langfuse's observations, put back into the spans that its SDK would have sent.
import { digest } from '../../support/hash.ts'
import { asName, asObject, asText, isObject, type JsonObject, unwrapJson } from '../../support/json/values.ts'
import { type Decoded, DecodeError, Decoding } from '../decoding.ts'
import { SPAN_ID_DIGITS, TRACE_ID_DIGITS } from '../ids.ts'
import { isUnset, listOf, objectOf, stringOf } from '../json/scalars.ts'
import { type Attributes, type Span, STATUS_ERROR } from '../types.ts'
import { flatAttributes, naming, resourceWith, scopeNamed, spanWith, timeOf } from './plain-records.ts'

const OBSERVATION = 'langfuse.observation'
/** Where it keeps the resource of a span that came by OTLP. */
const RESOURCE = 'resourceAttributes'
const HEX = /^(?!0+$)[\da-f]+$/

/** Its API writes `startTime`, and its exports to blob storage and its Python client `start_time`. */
function field(json: JsonObject, name: string): unknown {
  return json[name] ?? json[name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)] ?? undefined
}

export function isLangfuseObservation(json: unknown): boolean {
  return isObject(json) && 'id' in json && 'type' in json && ('startTime' in json || 'start_time' in json)
}

/** With its observations, or with only their ids, as in a list of traces. */
export function isLangfuseTrace(json: JsonObject): boolean {
  return Array.isArray(json.observations) && (isObject(json.trace) || ('id' in json && 'timestamp' in json))
}

export function decodeLangfuseTrace(json: JsonObject): Decoded {
  const trace = isObject(json.trace) ? json.trace : json
  const decoded = decodeLangfuseObservations(listOf(json.observations, 'observations'), trace)
  const rootId = rootIdOf(trace.id)
  const { spans } = decoded
  const [first] = spans
  if (!first || !spans.some((span) => span.parentSpanId === rootId) || spans.some((span) => span.spanId === rootId))
    return decoded
  const times = spans.flatMap(({ startNs, endNs }) => [startNs, endNs]).sort((a, b) => Number(a - b))
  const attributes = attributesOf({ input: trace.input, output: trace.output, metadata: trace.metadata }, trace)
  spans.push(
    spanWith({
      resource: first.resource,
      traceId: first.traceId,
      spanId: rootId,
      parentSpanId: '',
      name: asName(trace.name)?.toWellFormed() ?? '',
      startNs: times[0] ?? 0n,
      endNs: times.at(-1) ?? 0n,
      attributes,
    }),
  )
  return decoded
}

export function decodeLangfuseObservations(items: readonly unknown[], trace: JsonObject = {}): Decoded {
  const decoding = new Decoding()
  decoding.isolateEach(items, (item) => {
    const json = objectOf(item, 'an observation')
    decoding.result.spans.push(naming('observation', json.id, () => toSpan(json, trace)))
  })
  return decoding.result
}

/** An id can be any text. One that is not OpenTelemetry's, or a UUID of that length, is replaced by its digest. */
function idFrom(id: unknown, digits: number, name: string): string {
  const text = asName(id)
  if (text === undefined) throw new DecodeError(`${name} is missing`)
  const bare = text.replaceAll('-', '').toLowerCase()
  return bare.length === digits && HEX.test(bare) ? bare : digest(text).slice(0, digits)
}

/** Before its SDKs were built on OpenTelemetry, a trace was the parent of its top observations, and no span itself. */
function rootIdOf(traceId: unknown): string {
  return idFrom(`t-${asName(traceId)}`, SPAN_ID_DIGITS, 'traceId')
}

function toSpan(json: JsonObject, trace: JsonObject): Span {
  const traceId = field(json, 'traceId') ?? trace.id
  const spanId = idFrom(json.id, SPAN_ID_DIGITS, 'id')
  const parent = asName(field(json, 'parentObservationId'))
  const isRoot = spanId === json.id || spanId === rootIdOf(traceId)
  const startNs = timeOf(field(json, 'startTime'), 'startTime')
  const endTime = field(json, 'endTime')
  const { [RESOURCE]: resource, scope } = sectionsOf(json.metadata, trace.metadata)
  return spanWith({
    resource: resourceWith(resource),
    scope: scopeNamed(asName(scope.get('name')), asName(scope.get('version'))),
    traceId: idFrom(traceId, TRACE_ID_DIGITS, 'traceId'),
    spanId,
    parentSpanId: parent ? idFrom(parent, SPAN_ID_DIGITS, 'parentObservationId') : isRoot ? '' : rootIdOf(traceId),
    name: stringOf(json.name, 'name'),
    startNs,
    endNs: isUnset(endTime) ? startNs : timeOf(endTime, 'endTime'),
    attributes: attributesOf(json, trace),
    statusCode: json.level === 'ERROR' ? STATUS_ERROR : 0,
    statusMessage: stringOf(field(json, 'statusMessage'), 'statusMessage'),
  })
}

/** They are objects in some exports, their JSON in others, and keys with dots in yet others. */
function sectionsOf(...metadata: unknown[]): Record<typeof RESOURCE | 'scope', Attributes> {
  const entries = metadata.toReversed().flatMap((each) => Object.entries(asObject(unwrapJson(each))))
  const section = (name: string): Attributes => {
    const own = entries.filter(([key]) => key === name || key.startsWith(`${name}.`))
    const flat = flatAttributes(Object.fromEntries(own.map(([key, value]) => [key, unwrapJson(value)])))
    return new Map([...flat].filter(([key]) => key !== name).map(([key, value]) => [key.slice(name.length + 1), value]))
  }
  return { [RESOURCE]: section(RESOURCE), scope: section('scope') }
}

function attributesOf(json: JsonObject, trace: JsonObject): Attributes {
  const shared = (name: string): unknown => field(json, name) || field(trace, name) || undefined
  const filled = (value: unknown) => (Object.keys(asObject(unwrapJson(value))).length > 0 ? asText(value) : undefined)
  const { input, output, total, unit } = asObject(json.usage)
  // An observation that reported no usage has zeros.
  const olderUsage = total && (unit ?? 'TOKENS') === 'TOKENS' ? { input, output, total } : undefined
  const cost = field(json, 'totalCost') || field(json, 'calculatedTotalCost')
  const metadata = Object.entries(asObject(unwrapJson(json.metadata)))
  return flatAttributes(
    {
      [`${OBSERVATION}.type`]: asName(json.type)?.toLowerCase() ?? 'span',
      [`${OBSERVATION}.input`]: asText(json.input ?? undefined) || undefined,
      [`${OBSERVATION}.output`]: asText(json.output ?? undefined) || undefined,
      [`${OBSERVATION}.level`]: json.level,
      [`${OBSERVATION}.status_message`]: field(json, 'statusMessage') || undefined,
      [`${OBSERVATION}.model.name`]: json.model || field(json, 'providedModelName') || undefined,
      [`${OBSERVATION}.model.parameters`]: filled(field(json, 'modelParameters')),
      [`${OBSERVATION}.usage_details`]: filled(field(json, 'usageDetails')) ?? asText(olderUsage),
      [`${OBSERVATION}.cost_details`]:
        filled(field(json, 'costDetails')) ?? (cost ? asText({ total: cost }) : undefined),
      [`${OBSERVATION}.prompt.name`]: field(json, 'promptName') || undefined,
      [`${OBSERVATION}.prompt.version`]: field(json, 'promptVersion'),
      ...Object.fromEntries(metadata.map(([key, value]) => [`${OBSERVATION}.metadata.${key}`, value])),
      'langfuse.trace.id': field(json, 'traceId') ?? trace.id,
      'langfuse.trace.name': field(json, 'traceName') || trace.name || undefined,
      'langfuse.trace.tags': shared('tags'),
      'langfuse.release': shared('release'),
      'langfuse.version': shared('version'),
      'langfuse.environment': shared('environment'),
      'user.id': shared('userId'),
      'session.id': shared('sessionId'),
    },
    () => true,
  )
}
