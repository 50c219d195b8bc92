import { SpanKind, SpanStatusCode } from '@opentelemetry/api'
import { OTLPTraceExporter as GrpcExporter } from '@opentelemetry/exporter-trace-otlp-grpc'
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto'
import { api, NodeSDK, resources, tracing } from '@opentelemetry/sdk-node'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { startRecordingReceivers } from '../../../test/support/receivers.ts'
import { RetryableError } from '../../support/errors.ts'
import { metricsToJson } from '../metrics.ts'
import { serviceOf } from '../types.ts'

const LINKED = { traceId: 'ab'.repeat(16), spanId: 'cd'.repeat(8), traceFlags: 1 }
const SUCCESS = 0

function finishedSpans(): tracing.ReadableSpan[] {
  const memory = new tracing.InMemorySpanExporter()
  const provider = new tracing.BasicTracerProvider({
    resource: resources.resourceFromAttributes({ 'service.name': 'shop' }),
    spanProcessors: [new tracing.SimpleSpanProcessor(memory)],
  })
  const span = provider.getTracer('tests', '1.2').startSpan('chat', {
    kind: SpanKind.CLIENT,
    startTime: [1_760_000_000, 1],
    links: [{ context: LINKED }],
    attributes: { text: 'naïve 😀', tokens: -42, share: 0.5, cached: false, stops: ['a', 'b'] },
  })
  span.addEvent('retry', { attempt: 2 }, [1_760_000_000, 7])
  span.setStatus({ code: SpanStatusCode.ERROR, message: 'no' }).end([1_760_000_001, 3])
  return memory.getFinishedSpans()
}

async function exportWith(exporter: tracing.SpanExporter, spans = finishedSpans()) {
  const result = await new Promise<{ code: number; error?: Error }>((resolve) => exporter.export(spans, resolve))
  await exporter.shutdown()
  return result
}

function stubEnv(variables: Record<string, string>): void {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}

describe.each([
  ['grpc', 'grpcUrl', GrpcExporter],
  ['http/protobuf', 'httpUrl', ProtobufExporter],
  ['http/json', 'httpUrl', JsonExporter],
] as const)('the official %s exporter', (protocol, url, Exporter) => {
  it.each(['none', 'gzip'])('delivers every field with compression %s', async (compression) => {
    const server = await startRecordingReceivers()
    stubEnv({ OTEL_EXPORTER_OTLP_ENDPOINT: server[url], OTEL_EXPORTER_OTLP_COMPRESSION: compression })
    const sent = finishedSpans()
    expect(await exportWith(new Exporter(), sent)).toEqual({ code: SUCCESS })
    expect(server.got.spans.map((span) => serviceOf(span.resource))).toEqual(['shop'])
    expect(server.got.spans[0]).toMatchObject({
      traceId: sent[0]?.spanContext().traceId,
      spanId: sent[0]?.spanContext().spanId,
      scope: { name: 'tests', version: '1.2' },
      name: 'chat',
      kind: 3,
      startNs: 1_760_000_000_000_000_001n,
      endNs: 1_760_000_001_000_000_003n,
      attributes: new Map(
        Object.entries({ text: 'naïve 😀', tokens: -42n, share: 0.5, cached: false, stops: ['a', 'b'] }),
      ),
      events: [{ name: 'retry', timeNs: 1_760_000_000_000_000_007n, attributes: new Map([['attempt', 2n]]) }],
      links: [{ traceId: LINKED.traceId, spanId: LINKED.spanId }],
      statusCode: 2,
      statusMessage: 'no',
    })
  })

  it('delivers logs and metrics, with a token', async () => {
    const server = await startRecordingReceivers({ bearer_tokens: ['sesame'] })
    stubEnv({
      OTEL_EXPORTER_OTLP_ENDPOINT: server[url],
      OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
      OTEL_EXPORTER_OTLP_HEADERS: 'Authorization=Bearer%20sesame',
      OTEL_LOGS_EXPORTER: 'otlp',
      OTEL_METRICS_EXPORTER: 'otlp',
    })
    const { logs } = await import('@opentelemetry/api-logs')
    const sdk = new NodeSDK({ autoDetectResources: false })
    sdk.start()
    logs.getLogger('tests').emit({ eventName: 'gen_ai.choice', body: { index: 0 } })
    api.metrics.getMeter('tests').createHistogram('latency').record(7)
    await sdk.shutdown()
    for (const global of [logs, api.metrics, api.trace, api.context, api.propagation]) global.disable()

    expect(server.got.logs).toMatchObject([{ eventName: 'gen_ai.choice', body: new Map([['index', 0n]]) }])
    expect(server.got.metrics.map(metricsToJson).join()).toMatch(/"name":"latency".*"count":"1","sum":7/)
  })

  // The gRPC exporter for JavaScript never retries.
  if (protocol === 'grpc') return

  it('retries an overload, and so loses nothing', async () => {
    const failOnce = vi.fn().mockRejectedValueOnce(new RetryableError('busy', 'overloaded'))
    const server = await startRecordingReceivers({}, failOnce)
    expect(await exportWith(new Exporter({ url: `${server[url]}/v1/traces` }))).toEqual({ code: SUCCESS })
    expect([failOnce.mock.calls.length, server.got.spans.length]).toEqual([2, 1])
  })
})

describe('an exporter aimed at the wrong port is told the fix', () => {
  it('gRPC at the HTTP port', async () => {
    const { httpUrl, got } = await startRecordingReceivers()
    const { error } = await exportWith(new GrpcExporter({ url: httpUrl }))
    expect(error?.message).toContain('this port takes OTLP/HTTP, not gRPC')
    expect(got.logged.join()).toContain('not gRPC')
  })

  it('HTTP at the gRPC port', async () => {
    const { grpcUrl } = await startRecordingReceivers()
    const { error } = await exportWith(new ProtobufExporter({ url: `${grpcUrl}/v1/traces` }))
    expect(error).toMatchObject({ data: expect.stringContaining('this port takes OTLP/gRPC') })
  })
})
