// Tells the kinds of JSON document apart by their members.

import { asArray, isObject, type JsonObject } from '../../support/json/values.ts'
import type { Decoded } from '../decoding.ts'
import { decodeJson, LOG_KEYS, METRIC_RESOURCE_KEYS, TRACE_KEYS } from '../json/decode.ts'
import { isUnset } from '../json/scalars.ts'
import { FORMATS, NotTracesError, UnsupportedError } from './errors.ts'
import { decodeJaegerTrace, isJaegerTrace } from './jaeger.ts'
import { decodeLangfuseObservations, decodeLangfuseTrace, isLangfuseObservation, isLangfuseTrace } from './langfuse.ts'
import { decodePhoenixSpans, isPhoenixRequest, isPhoenixSpan, restorePhoenixSpans } from './phoenix.ts'
import { padTempoIds } from './short-ids.ts'

/** What a part of a file holds. */
export type Content = Decoded | 'metrics'

/** Around the answers of Jaeger's, Phoenix's and Langfuse's APIs (`data`, `result`) and Tempo's (`trace`). */
const WRAPPER_KEYS = ['data', 'result', 'trace']
const REQUEST_KEYS = [...TRACE_KEYS.resources, ...LOG_KEYS.resources]
const DEEPEST_WRAPPING = 6

/** Members that can be read without the rest of their object. */
export const OUTER_KEYS: ReadonlySet<string> = new Set([...WRAPPER_KEYS, ...REQUEST_KEYS, ...METRIC_RESOURCE_KEYS])

const hasAny = (json: JsonObject, keys: readonly string[]): boolean => keys.some((key) => key in json)

function notTraces(json: unknown, place: string): NotTracesError {
  if (isObject(json) && isObject(json['context.span_id']))
    return new UnsupportedError('it is a data frame written by columns. Write it with orient="records"', place)
  if (isObject(json) && 'context' in json && 'start_time' in json) {
    const why = "it is the output of an SDK's console exporter, which is not OTLP. Use an OTLP exporter"
    return new UnsupportedError(why, place)
  }
  if (isObject(json) && 'traceId' in json && 'id' in json)
    return new UnsupportedError(`it is in Zipkin's format. Expected ${FORMATS}`, place)
  return new NotTracesError(`this JSON holds no traces. Expected ${FORMATS}`, place)
}

/** Throws `NotTracesError` for a document of no known shape. */
export function* contentsOf(json: unknown, place: string, depth = 0): Generator<Content> {
  const records = Array.isArray(json) ? json : [json]
  if (records.some(isPhoenixSpan)) return yield decodePhoenixSpans(records)
  if (records.some(isLangfuseObservation)) return yield decodeLangfuseObservations(records)
  if (Array.isArray(json) && depth < DEEPEST_WRAPPING) {
    for (const item of json) yield* contentsOf(item, place, depth + 1)
    return
  }
  if (!isObject(json)) throw notTraces(json, place)
  if (isLangfuseTrace(json)) {
    if (!asArray(json.observations).some((item) => typeof item === 'string')) return yield decodeLangfuseTrace(json)
    const why = "it lists Langfuse's traces without their observations. Export the observations, or each trace"
    throw new UnsupportedError(why, place)
  }
  const hasMetrics = hasAny(json, METRIC_RESOURCE_KEYS)
  const wrapped = WRAPPER_KEYS.map((key) => json[key]).find((value) => !isUnset(value))
  if (hasMetrics) yield 'metrics'
  if (hasAny(json, REQUEST_KEYS)) {
    padTempoIds(json)
    yield isPhoenixRequest(json) ? restorePhoenixSpans(decodeJson(json)) : decodeJson(json)
  } else if (hasAny(json, TRACE_KEYS.scopes)) yield decodeJson({ resourceSpans: [json] })
  else if (hasAny(json, LOG_KEYS.scopes)) yield decodeJson({ resourceLogs: [json] })
  else if (isJaegerTrace(json)) yield decodeJaegerTrace(json)
  else if (wrapped !== undefined && depth < DEEPEST_WRAPPING) yield* contentsOf(wrapped, place, depth + 1)
  else if (!hasMetrics && Object.keys(json).length > 0) throw notTraces(json, place)
}
