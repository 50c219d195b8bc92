import { isObject, type JsonObject } from '../../support/json/values.ts'
import { type Decoded, DecodeError, type DecodeLimits, Decoding } from '../decoding.ts'
import type { Resource, Scope } from '../types.ts'
import { readLog, readResource, readScope, readSpan } from './records.ts'
import { isUnset, listOf, objectOf } from './scalars.ts'

/** The names under which each level of a request lists the next. The first is the standard one. */
export interface EnvelopeKeys {
  resources: readonly [string, ...string[]]
  scopes: readonly [string, ...string[]]
  records: readonly [string, ...string[]]
}

export const TRACE_KEYS: EnvelopeKeys = {
  resources: ['resourceSpans', 'resource_spans', 'batches'],
  scopes: ['scopeSpans', 'scope_spans', 'instrumentationLibrarySpans', 'instrumentation_library_spans'],
  records: ['spans'],
}

export const LOG_KEYS: EnvelopeKeys = {
  resources: ['resourceLogs', 'resource_logs'],
  scopes: ['scopeLogs', 'scope_logs', 'instrumentationLibraryLogs', 'instrumentation_library_logs'],
  records: ['logRecords', 'log_records'],
}

export const METRIC_RESOURCE_KEYS = ['resourceMetrics', 'resource_metrics'] as const

function listUnder(json: JsonObject, keys: readonly string[]): unknown[] {
  const key = keys.find((candidate) => !isUnset(json[candidate]))
  return key === undefined ? [] : listOf(json[key], key)
}

type AddRecord = (json: unknown, resource: Resource, scope: Scope) => void

function readEnvelopes(request: JsonObject, keys: EnvelopeKeys, decoding: Decoding, add: AddRecord): void {
  const readScopeEnvelope = (item: unknown, resource: Resource | DecodeError): void => {
    const envelope = objectOf(item, `an item of ${keys.scopes[0]}`)
    const records = listUnder(envelope, keys.records)
    const scope = decoding.attempt(() => readScope(envelope, decoding))
    decoding.addEach(records, resource, scope, add)
  }
  const readResourceEnvelope = (item: unknown): void => {
    const envelope = objectOf(item, `an item of ${keys.resources[0]}`)
    const resource = decoding.attempt(() => readResource(envelope, decoding))
    decoding.isolateEach(listUnder(envelope, keys.scopes), (scopeItem) => readScopeEnvelope(scopeItem, resource))
  }
  decoding.isolateEach(listUnder(request, keys.resources), readResourceEnvelope)
}

/** The spans and log records of a parsed OTLP/JSON request. Parse it with `parseExactJson`. */
export function decodeJson(request: unknown, limits?: DecodeLimits): Decoded {
  if (!isObject(request)) throw new DecodeError('an OTLP request is a JSON object, such as {"resourceSpans":[…]}')
  const decoding = new Decoding(limits)
  const { spans, logs } = decoding.result
  readEnvelopes(request, TRACE_KEYS, decoding, (json, resource, scope) => {
    spans.push(readSpan(json, resource, scope, decoding))
  })
  readEnvelopes(request, LOG_KEYS, decoding, (json, resource, scope) => {
    logs.push(readLog(json, resource, scope, decoding))
  })
  return decoding.result
}
