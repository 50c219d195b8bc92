import fc from 'fast-check'
import { expect, it } from 'vitest'
import { encodeLogs, encodeTraces, logId } from '../../src/otlp/protobuf/encode.ts'
import type { AttributeValue } from '../../src/otlp/types.ts'
import type { Store } from '../../src/store/index.ts'
import { anyLog, anySpan, plainLog, plainSpan } from '../support/otlp-arbitraries.ts'
import { collect, sampleFinding, sampleSummary, traceIdOf } from './samples.ts'

/** What every kind of store must do with spans and log records. */
export function recordTests(store: () => Store): void {
  it('rebuilds any span and log record exactly', async () => {
    const traceId = traceIdOf('exact')
    const spans = fc
      .sample(anySpan, { seed: 1, numRuns: 100 })
      .map((span, n) => ({ ...span, traceId: traceIdOf(`x${n}`) }))
    const logs = fc.sample(anyLog, { seed: 2, numRuns: 100 }).map((log) => ({ ...log, traceId }))
    await store().records.write({ spans, logs })

    const readSpans = await store().records.readSpans(spans)
    expect(readSpans).toEqual(spans)
    // Equality overlooks the order of a Map; the bytes do not.
    const bytes = (list: typeof spans) => list.map((span) => encodeTraces([span]).toString('base64'))
    expect(bytes(readSpans)).toEqual(bytes(spans))
    const readLogs = (await store().records.readTraces([traceId])).logs
    expect(readLogs.map((log) => encodeLogs([log]).toString('base64')).sort()).toEqual(
      logs.map((log) => encodeLogs([log]).toString('base64')).sort(),
    )
    const [all] = await store().select<{ n: number }>('SELECT countIf(NOT ignore(*)) AS n FROM otel_traces')
    expect(all?.n).toBeGreaterThanOrEqual(spans.length)
  })

  it('keeps lone surrogates, absurd times and awkward numbers', async () => {
    const traceId = traceIdOf('awkward')
    const nested = new Map<string, AttributeValue>([
      ['2', [1n, 1, Number.NaN, -0, null, [], new Map()]],
      ['1', 'x\udc00'],
    ])
    const spans = [
      plainSpan(1, { traceId, startNs: 0n, endNs: 0n, name: 'cut \ud83d', attributes: new Map([['k\ud800', nested]]) }),
      plainSpan(2, { traceId, startNs: 5n, endNs: 1n, attributes: new Map([['path', 'C:\\ud83d\\\ud83d\0']]) }),
      plainSpan(3, { traceId, startNs: 2n ** 63n - 1n, endNs: 2n ** 63n - 1n, kind: -7, statusCode: 99 }),
      plainSpan(4, { traceId, startNs: 2n ** 64n - 1n, endNs: 2n ** 64n - 1n }),
    ]
    const logs = [{ ...plainLog('\udfff'), traceId, timeNs: 2n ** 64n - 1n }]
    await store().records.write({ spans, logs })
    expect(await store().records.readTraces([traceId])).toEqual({ spans, logs })
  })

  it('stores a record once, however often it is sent, and keeps the first copy', async () => {
    const traceId = traceIdOf('twice')
    const batch = { spans: [plainSpan(1, { traceId })], logs: [{ ...plainLog('hello'), traceId }] }
    await Promise.all([store().records.write(batch), store().records.write(batch)])
    await store().records.write(
      { ...batch, spans: [plainSpan(1, { traceId, name: 'changed' })] },
      Date.now() + 86_400_000,
    )

    expect(await store().records.readTraces([traceId])).toEqual(batch)
    const where = `WHERE TraceId = '${traceId}'`
    expect(await store().select(`SELECT SpanName FROM otel_traces ${where}`)).toEqual([{ SpanName: 'step 1' }])
    expect(await store().select(`SELECT Body FROM otel_logs ${where}`)).toEqual([{ Body: 'hello' }])
  })

  it('gives the stored ids of thousands of traces', async () => {
    const traceId = traceIdOf('ids')
    const log = { ...plainLog('hello'), traceId }
    await store().records.write({ spans: [plainSpan(1, { traceId })], logs: [log] })
    const absent = Array.from({ length: 2500 }, (_, n) => traceIdOf(`absent ${n}`))
    const ids = { spanIds: new Set([plainSpan(1).spanId]), logIds: new Set([logId(log)]) }
    expect(await store().records.idsOf([...absent, "it's \\", traceId])).toEqual(
      new Map([[traceId, { ...ids, hasSummary: false }]]),
    )

    await store().traces.write([sampleSummary(traceId), sampleSummary(absent[0])])
    expect(await store().records.idsOf([absent[0], traceId])).toEqual(
      new Map([[traceId, { ...ids, hasSummary: true }]]),
    )
  })

  it('lists traces by when and where they were received', async () => {
    const since = Date.UTC(2020, 0, 1)
    const [first, second, third] = [traceIdOf('r1'), traceIdOf('r2'), traceIdOf('r3')]
    await store().records.write(
      { spans: [plainSpan(1, { traceId: first }), plainSpan(2, { traceId: first })], logs: [] },
      since,
    )
    await store().records.write({ spans: [], logs: [{ ...plainLog('a'), traceId: second }] }, since + 1)
    await store().records.write({ spans: [plainSpan(1, { traceId: third })], logs: [] }, since + 2)

    const received = (filter = {}) => collect(store().records.receivedTraceIds({ since, until: since + 2, ...filter }))
    expect(await received()).toEqual([first, second])
    expect(await received({ node: 'node-a', service: 'shop', since: since + 1 })).toEqual([second])
    expect(await received({ exceptNode: 'node-a' })).toEqual([])
    expect(await received({ service: 'other' })).toEqual([])
  })

  it("shows spans with the Collector's columns, and their findings as events", async () => {
    const traceId = traceIdOf('view')
    const attributes = new Map<string, AttributeValue>([
      ['n', 3n],
      ['list', ['a', 1.5]],
    ])
    const events = [{ timeNs: 1_760_000_000_500_000_000n, name: 'retry', attributes, droppedAttributesCount: 0 }]
    await store().records.write({
      spans: [plainSpan(1, { traceId, attributes, events }), plainSpan(2, { traceId })],
      logs: [],
    })
    const finding = sampleFinding('view-1', traceId)
    await store().findings.write([finding, sampleFinding('view-2', traceId, { status: 'retracted' })])

    const shown = { n: '3', list: '["a",1.5]' }
    const rows = await store().select('SELECT * FROM otel_traces WHERE TraceId = {traceId:String} ORDER BY SpanId', {
      traceId,
    })
    expect(rows).toEqual([
      {
        Timestamp: '2025-10-09T08:53:20.000000002Z',
        TraceId: traceId,
        SpanId: finding.span_id,
        ParentSpanId: '',
        TraceState: '',
        SpanName: 'step 1',
        SpanKind: 'Client',
        ServiceName: 'shop',
        ResourceAttributes: { 'service.name': 'shop' },
        ScopeName: 'tests',
        ScopeVersion: '1',
        SpanAttributes: shown,
        Duration: 1_000_000_001,
        StatusCode: 'Error',
        StatusMessage: '',
        'Events.Timestamp': ['2025-10-09T08:53:20.500000000Z', '2025-10-09T08:53:21.000000003Z'],
        'Events.Name': ['retry', 'spanwatch.finding'],
        'Events.Attributes': [
          shown,
          {
            'spanwatch.finding.id': 'view-1',
            'spanwatch.finding.detector': 'loop',
            'spanwatch.finding.kind': 'spinning',
            'spanwatch.finding.severity': 'warning',
            'spanwatch.finding.confidence': '0.96',
            'spanwatch.finding.message': finding.message,
          },
        ],
        'Links.TraceId': [],
        'Links.SpanId': [],
        'Links.TraceState': [],
        'Links.Attributes': [],
      },
      expect.objectContaining({ SpanName: 'step 2', 'Events.Name': [] }),
    ])
  })
}
