import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { anyLog, anySpan, plainLog, plainSpan } from '../../test/support/otlp-arbitraries.ts'
import { parseExactJson } from '../support/json/parse.ts'
import { DecodeError, NO_LIMITS, TooLargeError } from './decoding.ts'
import { decodeJson } from './json/decode.ts'
import { encodeLogsJson, encodeTracesJson } from './json/encode.ts'
import { metricsToJson, metricsToProtobuf } from './metrics.ts'
import { decodeLogs, decodeSpan, decodeTraces } from './protobuf/decode.ts'
import { encodeLogs, encodeSpan, encodeTraces, logId } from './protobuf/encode.ts'
import { messageType } from './protobuf/schema.ts'
import type { AttributeValue, Span } from './types.ts'

const RUNS = { seed: 1, numRuns: 100 }
const someSpans = fc.array(anySpan, { maxLength: 3 })
const someLogs = fc.array(anyLog, { maxLength: 3 })
const fromJson = (text: string) => decodeJson(parseExactJson(text))
const withValue = (value: AttributeValue): Span => plainSpan(2, { attributes: new Map([['key', value]]) })
const nested = (depth: number): AttributeValue => (depth === 0 ? 'leaf' : [nested(depth - 1)])

/** The request as protobufjs reads it by proto/, in OTLP/JSON's terms. */
function readByProto(typeName: string, bytes: Uint8Array): unknown {
  const type = messageType(typeName)
  const message = type.toObject(type.decode(bytes), { longs: String, bytes: String, json: true })
  const text = JSON.stringify(message, (key, value) => {
    if (Object.is(value, -0)) return '-0'
    return /^(trace|span|parentSpan)Id$/.test(key) ? Buffer.from(value, 'base64').toString('hex') : value
  })
  return JSON.parse(text)
}

describe('round trips', () => {
  it('keeps every field of spans', () => {
    const property = fc.property(someSpans, (spans) => {
      expect(decodeTraces(encodeTraces(spans)).spans).toEqual(spans)
      expect(fromJson(encodeTracesJson(spans)).spans).toEqual(spans)
      expect(decodeJson(readByProto('ExportTraceServiceRequest', encodeTraces(spans))).spans).toEqual(spans)
    })
    fc.assert(property, RUNS)
  })

  it('keeps every field of log records', () => {
    const property = fc.property(someLogs, (logs) => {
      expect(decodeLogs(encodeLogs(logs)).logs).toEqual(logs)
      expect(fromJson(encodeLogsJson(logs)).logs).toEqual(logs)
      expect(decodeJson(readByProto('ExportLogsServiceRequest', encodeLogs(logs))).logs).toEqual(logs)
    })
    fc.assert(property, RUNS)
  })

  it('rebuilds a span that was encoded alone', () => {
    const property = fc.property(anySpan, (span) => {
      expect(decodeSpan(encodeSpan(span), span.resource, span.scope)).toEqual(span)
    })
    fc.assert(property, RUNS)
  })

  it('keeps metrics through protobuf', () => {
    const exemplar = { timeUnixNano: '5', asInt: '-7', spanId: 'ab'.repeat(8), traceId: 'cd'.repeat(16) }
    const point = {
      timeUnixNano: '1760000000000000001',
      count: '2',
      sum: 0,
      bucketCounts: ['0', '2'],
      exemplars: [exemplar],
    }
    const metrics = [{ name: 'latency', histogram: { dataPoints: [point], aggregationTemporality: 2 } }]
    const request = { resourceMetrics: [{ scopeMetrics: [{ metrics }] }] }
    expect(JSON.parse(metricsToJson(metricsToProtobuf(request)))).toEqual(request)
    expect(() => metricsToProtobuf({ resourceMetrics: 4 })).toThrow(DecodeError)
  })
})

describe('logId', () => {
  it('is the same in either encoding, and never changes', () => {
    const log = plainLog('hello')
    expect(fromJson(encodeLogsJson([log])).logs.map(logId)).toEqual([logId(log)])
    expect(logId(log)).toMatchInlineSnapshot(`"9bfb993f0dabb715cc0ac892ec4be9a6"`)
  })

  it('differs with the body, the time or the resource', () => {
    const log = plainLog('hello')
    const others = [
      plainLog('hullo'),
      { ...log, timeNs: 1n },
      { ...log, resource: { ...log.resource, schemaUrl: 'x' } },
    ]
    expect(new Set([log, ...others].map(logId)).size).toBe(4)
  })
})

describe.each([
  ['protobuf', (spans: Span[], limits = NO_LIMITS) => decodeTraces(encodeTraces(spans), limits)],
  ['JSON', (spans: Span[], limits = NO_LIMITS) => decodeJson(parseExactJson(encodeTracesJson(spans)), limits)],
])('limits and bad spans in %s', (_encoding, resend) => {
  const limits = { maxDepth: 4, maxAttributes: 2, maxValues: 1000 }

  it.each([
    ['traceId', plainSpan(2, { traceId: 'abcd' })],
    ['traceId', plainSpan(2, { traceId: '0'.repeat(32) })],
    ['spanId', plainSpan(2, { spanId: '' })],
    ['parentSpanId', plainSpan(2, { parentSpanId: 'ab' })],
    ['4 levels deep', withValue(nested(5))],
    ['more than 2 attributes', plainSpan(2, { attributes: new Map(Object.entries({ a: '', b: '', c: '' })) })],
  ])('rejects a span alone for its %s', (reason, bad) => {
    const { spans, rejected, reasons } = resend([plainSpan(1), bad, withValue(nested(4))], limits)
    expect(spans).toEqual([plainSpan(1), withValue(nested(4))])
    expect([rejected, reasons]).toEqual([1, [expect.stringContaining(reason)]])
  })

  it('rejects the spans of a bad resource, and no others', () => {
    const resource = { ...plainSpan(1).resource, attributes: new Map([['deep', nested(5)]]) }
    const decoded = resend([plainSpan(1, { resource }), plainSpan(2, { resource }), plainSpan(3)], limits)
    expect(decoded).toMatchObject({ rejected: 2, spans: [plainSpan(3)] })
  })

  it('reads a parent of zeros as none', () => {
    expect(resend([plainSpan(1, { parentSpanId: '0'.repeat(16) })]).spans).toEqual([plainSpan(1)])
  })

  it('refuses a request with too many values', () => {
    expect(() => resend([withValue(new Array(1001).fill(null))], limits)).toThrow(TooLargeError)
  })

  it('replaces a lone surrogate', () => {
    expect(resend([withValue('a\ud800')]).spans).toEqual([withValue('a\ufffd')])
  })
})

describe('protobuf', () => {
  it('loses only the span whose bytes are damaged', () => {
    const bytes = encodeTraces([plainSpan(1), plainSpan(2), plainSpan(3)])
    bytes[bytes.indexOf('step 2') - 1] = 0x7f
    expect(decodeTraces(bytes)).toMatchObject({ rejected: 1, spans: [plainSpan(1), plainSpan(3)] })
  })

  it('refuses a request that is cut off', () => {
    expect(() => decodeTraces(encodeTraces([plainSpan(1)]).subarray(0, -1))).toThrow(DecodeError)
  })

  it('skips unknown fields', () => {
    const span = plainSpan(1)
    const bytes = Buffer.concat([encodeSpan(span), Buffer.from([0xa2, 0x06, 2, 1, 2, 0xa8, 0x06, 0x81, 1])])
    expect(decodeSpan(bytes, span.resource, span.scope)).toEqual(span)
  })

  it('makes no spans of log records', () => {
    expect(decodeTraces(encodeLogs([plainLog('hello')]))).toMatchObject({ rejected: 1, spans: [] })
  })
})

describe('JSON', () => {
  const withJsonValue = (value: string) =>
    fromJson(encodeTracesJson([withValue('VALUE')]).replace('{"stringValue":"VALUE"}', value))

  it.each([
    ['{"intValue": 9007199254740993}', 9007199254740993n],
    ['{"int_value":-9223372036854775808}', -(2n ** 63n)],
    ['{"intValue": 9007199254740993.0}', 9007199254740993n],
    ['{"intValue":1e21}', 1e21],
    ['{"doubleValue":12345678901234567890}', 12345678901234567000],
    ['{"doubleValue":null}', null],
    ['{"doubleValue":"-Infinity"}', -Infinity],
    ['{"doubleValue":NaN}', NaN],
    ['{"stringValue":"{\\"id\\": 12345678901234567890}"}', '{"id": 12345678901234567890}'],
    ['null', null],
  ])('reads %s', (json, value) => {
    expect(withJsonValue(json).spans).toEqual([withValue(value)])
  })

  it.each(['{"intValue":"many"}', '{"stringValue":{}}', '{"arrayValue":{"values":3}}', '7'])('rejects %s', (json) => {
    expect(withJsonValue(json)).toMatchObject({ rejected: 1, spans: [] })
  })

  it('keeps nanoseconds that are written as numbers', () => {
    expect(fromJson(encodeTracesJson([plainSpan(2)]).replace(/"(\d{19})"/g, '$1')).spans).toEqual([plainSpan(2)])
  })

  it('keeps a log record whose id is invalid, unattached', () => {
    const { logs } = fromJson(encodeLogsJson([{ ...plainLog('hello'), traceId: 'nonsense' }]))
    expect(logs).toEqual([{ ...plainLog('hello'), traceId: '' }])
  })
})
