import { OTLPTraceExporter as GrpcExporter } from '@opentelemetry/exporter-trace-otlp-grpc'
import { OTLPTraceExporter as JsonExporter } from '@opentelemetry/exporter-trace-otlp-http'
import { OTLPTraceExporter as ProtobufExporter } from '@opentelemetry/exporter-trace-otlp-proto'
import { expect, test } from 'vitest'
import { readBatches } from '../../src/otlp/files/read.ts'
import { packagePath } from '../../src/support/paths.ts'
import { analyzeSpans } from '../support/analyze.ts'
import { expectCaughtWhileRunning } from '../support/main-job.ts'
import { byId, loopingRun, settled } from '../support/runs.ts'
import { attributes, Script } from '../support/script.ts'
import { startSdkRun } from '../support/sdk-run.ts'
import { eventually, startServe, temporaryFolder } from '../support/serve.ts'

const TEXT_ONLY = { models: { enabled: false } }

test.each([
  ['gRPC', (serve) => new GrpcExporter({ url: serve.grpcUrl })],
  ['HTTP protobuf', (serve) => new ProtobufExporter({ url: `${serve.httpUrl}/v1/traces`, compression: 'gzip' })],
  ['HTTP JSON', (serve) => new JsonExporter({ url: `${serve.httpUrl}/v1/traces` })],
])('a looping run from the official exporter is caught before its root ends: %s', async (_, exporterFor) => {
  const serve = await startServe()
  const run = await startSdkRun(exporterFor(serve))
  await expectCaughtWhileRunning(serve, run)
  await run.end()
  await eventually(async () =>
    expect(await serve.findings('--detector', 'loop')).toMatchObject([{ agent: 'support', count: 3 }]),
  )
  expect(await serve.stop()).toBe(0)
})

test('kill -9 straight after an acknowledgement loses nothing, and the history goes on', async () => {
  const spans = loopingRun(4).end()
  const first = await startServe({ config: TEXT_ONLY })
  await first.send(spans.slice(0, 6))
  await first.stop('SIGKILL')

  const second = await startServe({ storage: first.storage, config: TEXT_ONLY })
  expect(await second.query('SELECT count() AS spans FROM otel_traces')).toEqual([{ spans: 6 }])
  await eventually(async () => expect(await second.findings()).toMatchObject([{ kind: 'spinning', count: 3 }]))
  await second.send(spans.slice(6))
  await eventually(async () =>
    expect(await second.findings('--all')).toMatchObject([{ count: 4, agent: 'agent', status: 'active' }]),
  )
})

test('it goes on when nobody reads its output any more', async () => {
  const serve = await startServe({ config: TEXT_ONLY })
  serve.child.stdout.destroy()
  for (const seed of ['one', 'two']) {
    await serve.send(loopingRun(3, { seed }).end())
    await eventually(async () => expect(await serve.metrics()).toMatch(/^spanwatch_queue_bytes 0$/m))
  }
  expect(await serve.metrics()).toMatch(/^spanwatch_findings_total.* 2$/m)
  expect(await serve.stop()).toBe(0)
})

test('a batch that is sent again doubles nothing, even after a restart', async () => {
  const spans = loopingRun().end()
  const totals = `SELECT (SELECT count() FROM otel_traces) AS stored, (SELECT count() FROM findings) AS found, spans, input_tokens FROM traces`
  const first = await startServe({ config: TEXT_ONLY })
  await Promise.all([first.send(spans), first.send(spans)])
  await first.send(spans)
  await first.stop()
  const second = await startServe({ storage: first.storage, config: TEXT_ONLY })
  await second.send(spans)
  await eventually(async () => expect(await second.metrics()).toMatch(/^spanwatch_queue_bytes 0$/m))
  expect(await second.query(totals)).toEqual([{ stored: 7, found: 1, spans: 7, input_tokens: 10_800 }])
  expect(await second.metrics()).not.toMatch(/spanwatch_(findings|tokens)_total\{/)
  expect([first, second].map(({ output }) => output.stdout.split('loop/spinning').length - 1)).toEqual([1, 0])
})

test('serve gives the findings of analyze, with spans shuffled and histories leaving memory', async () => {
  const spans = []
  for await (const batch of readBatches(packagePath('test/fixtures/cases/traces'), { onProblem() {} }))
    spans.push(...batch.spans)
  const serve = await startServe({ config: { pipeline: { history_mb: 1 } } })
  const shuffled = spans.toSorted((a, b) => a.spanId.localeCompare(b.spanId))
  for (let at = 0; at < shuffled.length; at += 150) await serve.send(shuffled.slice(at, at + 150))
  const { findings, traces } = await analyzeSpans(spans)
  const [{ all }] = await eventually(async () => {
    const rows = await serve.query(
      "SELECT sum(spans) AS all, countIf(has(mapValues(checks), 'pending')) AS pending FROM traces",
    )
    expect(rows).toEqual([{ all: spans.length, pending: 0 }])
    expect((await serve.findings()).map(settled).sort(byId)).toEqual(findings.map(settled).sort(byId))
    return rows
  })
  expect(all).toBe(traces.reduce((sum, trace) => sum + trace.spans, 0))
})

test.each(['before', 'after'])('content in log records that come %s their spans is joined to them', async (when) => {
  const spans = new Script({ content: false }).say('').say('').say('').end()
  const logs = spans.slice(0, 3).map(({ resource, scope, traceId, spanId, endNs }) => ({
    ...{
      resource,
      scope,
      traceId,
      spanId,
      flags: 0,
      timeNs: endNs,
      observedTimeNs: endNs,
      severityNumber: 9,
      severityText: '',
    },
    eventName: 'gen_ai.choice',
    body: attributes({
      index: 0,
      finish_reason: 'stop',
      message: attributes({ content: 'Your order is in our system somewhere.' }),
    }),
    attributes: new Map(),
    droppedAttributesCount: 0,
  }))
  const serve = await startServe({ config: TEXT_ONLY })
  const sends = [() => serve.sendLogs(logs), () => serve.send(spans)]
  for (const send of when === 'before' ? sends : sends.reverse()) {
    await send()
    await eventually(async () => expect(await serve.metrics()).toMatch(/^spanwatch_queue_bytes 0$/m))
  }
  expect(await serve.findings()).toMatchObject([{ detector: 'loop', kind: 'spinning' }])
  expect(await serve.query('SELECT logs, (SELECT count() FROM otel_logs) AS stored FROM traces')).toEqual([
    { logs: 3, stored: 3 },
  ])
})

test('with no model at hand the rest runs, and says what is off and how to fix it', async () => {
  const serve = await startServe({ env: { HF_HUB_OFFLINE: '1', HF_HUB_CACHE: temporaryFolder() } })
  await serve.send(loopingRun().end())
  await eventually(async () => {
    expect(await serve.findings()).toMatchObject([{ kind: 'spinning' }])
    const [trace] = await serve.query("SELECT checks['loop'] AS status, check_notes['loop'] AS note FROM traces")
    expect(trace).toEqual({ status: 'partial', note: expect.stringContaining('models.embedding_model') })
  })
  expect(serve.output.stderr).toContain('embeddings are off')
})
