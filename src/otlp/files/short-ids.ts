import { isObject, type JsonObject } from '../../support/json/values.ts'
import { SPAN_ID_DIGITS, TRACE_ID_DIGITS } from '../ids.ts'
import { TRACE_KEYS } from '../json/decode.ts'

/** Jaeger and Tempo print an id as a number, without its leading zeros. */
export function padId(json: unknown, digits: number): unknown {
  return typeof json === 'string' && /^[0-9a-f]+$/i.test(json) ? json.padStart(digits, '0') : json
}

function objectsUnder(json: JsonObject, keys: readonly string[]): Record<string, unknown>[] {
  return keys.flatMap((key) => json[key]).filter(isObject)
}

/** Mends the ids in Tempo's `batches`, in place. */
export function padTempoIds(document: JsonObject): void {
  const spans = objectsUnder(document, ['batches'])
    .flatMap((batch) => objectsUnder(batch, TRACE_KEYS.scopes))
    .flatMap((scope) => objectsUnder(scope, TRACE_KEYS.records))
  for (const owner of spans.flatMap((span) => [span, ...objectsUnder(span, ['links'])])) {
    owner.traceId = padId(owner.traceId, TRACE_ID_DIGITS)
    owner.spanId = padId(owner.spanId, SPAN_ID_DIGITS)
    owner.parentSpanId = padId(owner.parentSpanId, SPAN_ID_DIGITS)
  }
}
