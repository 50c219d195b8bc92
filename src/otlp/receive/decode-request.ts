import { describeSyntaxError, parseExactJson } from '../../support/json/parse.ts'
import { countPunctuation } from '../../support/json/scan.ts'
import { isObject } from '../../support/json/values.ts'
import { type Decoded, DecodeError, type DecodeLimits, Decoding, tooManyValues } from '../decoding.ts'
import { decodeJson, LOG_KEYS, METRIC_RESOURCE_KEYS, TRACE_KEYS } from '../json/decode.ts'
import { OPEN_OBJECT } from '../json/syntax.ts'
import { metricsToProtobuf } from '../metrics.ts'
import { decodeLogs, decodeTraces, readRequest } from '../protobuf/decode.ts'
import { CONTENT_TYPES, type Encoding, httpPathOf, SIGNALS, type Signal } from '../signals.ts'

const PUNCTUATION_PER_VALUE = 2
const TOP_LEVEL_KEYS: Record<Signal, readonly string[]> = {
  traces: TRACE_KEYS.resources,
  logs: LOG_KEYS.resources,
  metrics: METRIC_RESOURCE_KEYS,
}

function parseBody(body: Buffer, limits: DecodeLimits): unknown {
  if (body.length === 0) return {}
  const mostPunctuation = PUNCTUATION_PER_VALUE * limits.maxValues
  const text = body.toString().replace(/^\ufeff/, '')
  if (text.length > mostPunctuation && countPunctuation(text) > mostPunctuation) throw tooManyValues(limits)
  try {
    return parseExactJson(text)
  } catch (error) {
    const { cause, position } = describeSyntaxError(error, text)
    throw new DecodeError(`the body is not valid JSON: ${cause} at position ${position}`)
  }
}

/** Unknown fields are skipped, so a request sent to another signal's path would otherwise vanish with a success. */
function parseRequest(signal: Signal, body: Buffer, limits: DecodeLimits): unknown {
  const request = parseBody(body, limits)
  const held = SIGNALS.filter((one) => isObject(request) && TOP_LEVEL_KEYS[one].some((key) => key in request))
  const [other] = held
  if (other && !held.includes(signal)) throw new DecodeError(`the body holds ${other}: send it to ${httpPathOf(other)}`)
  return request
}

function checkIsNotJson(body: Buffer): void {
  if (body[0] === OPEN_OBJECT)
    throw new DecodeError(`the body is JSON: send it with Content-Type: ${CONTENT_TYPES.json}`)
}

export function decodeRecords(
  signal: 'traces' | 'logs',
  body: Buffer,
  encoding: Encoding,
  limits: DecodeLimits,
): Decoded {
  if (encoding === 'json') return decodeJson(parseRequest(signal, body, limits), limits)
  checkIsNotJson(body)
  return signal === 'traces' ? decodeTraces(body, limits) : decodeLogs(body, limits)
}

/** The request as protobuf, or undefined where it is empty. */
export function decodeMetrics(body: Buffer, encoding: Encoding, limits: DecodeLimits): Uint8Array | undefined {
  if (encoding === 'protobuf') checkIsNotJson(body)
  const request = encoding === 'json' ? metricsToProtobuf(parseRequest('metrics', body, limits)) : body
  return readRequest(request, new Decoding(limits)).length > 0 ? request : undefined
}
