import { expect, test } from 'vitest'
import { metricsToJson } from '../../src/otlp/metrics.ts'
import { RetryableError } from '../../src/support/errors.ts'
import { startBackend, withoutIncidents } from '../support/backend.ts'
import { plainLog } from '../support/otlp-arbitraries.ts'
import { selfSignedCertificate, startRecordingReceivers } from '../support/receivers.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { attributes, makeSpan } from '../support/script.ts'
import { eventually, startServe } from '../support/serve.ts'

const configFor = (forward) => ({ models: { enabled: false }, forward: { hold_seconds: 0.1, ...forward } })
const idsOf = (spans) => spans.map(({ spanId }) => spanId).sort()
const findingEvents = (spans) =>
  withoutIncidents(spans).flatMap((span) =>
    span.events.map((event) => [span.spanId, event.attributes.get('spanwatch.finding.kind')]),
  )

test.each(['grpcUrl', 'httpUrl'])(
  'each span goes on once, with only findings added: %s with TLS and a token',
  async (url) => {
    const { cert, key } = selfSignedCertificate()
    const token = 'a-token-for-the-backend'
    const backend = await startRecordingReceivers({ tls: { cert, key }, bearer_tokens: [token] })
    const serve = await startServe({
      config: configFor({ tls: { ca: cert } }),
      args: ['--forward', backend[url], '--forward-header', `Authorization=Bearer ${token}`],
    })
    const plain = makeSpan({
      name: 'GET /health',
      attributes: attributes({ 'http.status': 200, ratio: 0.5, tags: ['a'] }),
    })
    const spans = loopingRun().end()
    await serve.send([...spans, plain])
    await serve.send(spans)
    await eventually(() => expect(backend.got.spans).toHaveLength(9))
    await serve.send(spans)
    await serve.stop()

    const got = new Map(backend.got.spans.map((span) => [span.spanId, span]))
    expect(backend.got.spans).toHaveLength(9)
    expect(idsOf(withoutIncidents(backend.got.spans))).toEqual(idsOf([...spans, plain]))
    expect(findingEvents(backend.got.spans)).toEqual([[spans[5].spanId, 'spinning']])
    for (const span of [...spans.slice(0, 5), plain]) expect(got.get(span.spanId)).toEqual(span)
    expect(Object.fromEntries(got.get(spans[6].spanId).attributes)).toMatchObject({
      'gen_ai.agent.name': 'agent',
      'spanwatch.flagged': true,
      'spanwatch.trace.detectors': ['loop'],
      'spanwatch.trace.cost_usd': 0.03,
    })
    expect(serve.output.stderr).not.toContain(token)
  },
)

test('a finding on a span that has gone is sent as its child', async () => {
  const backend = await startRecordingReceivers()
  const serve = await startServe({ config: configFor({ url: backend.httpUrl }) })
  const spans = loopingRun().spans
  await serve.send(spans.slice(2))
  await eventually(() => expect(backend.got.spans).toHaveLength(4))
  await serve.send(spans.slice(0, 2))
  await eventually(() => expect(backend.got.spans).toHaveLength(7))
  const child = backend.got.spans.find(({ name }) => name === 'spanwatch.finding')
  expect(child).toMatchObject({ parentSpanId: spans[5].spanId, endNs: spans[5].endNs })
  expect(findingEvents(backend.got.spans)).toEqual([[child.spanId, 'spinning']])
})

test('--findings-only sends nothing but the findings', async () => {
  const backend = await startRecordingReceivers()
  const serve = await startServe({ config: configFor({ url: backend.grpcUrl }), args: ['--findings-only'] })
  const spans = loopingRun(5).end()
  for (const span of [...healthyRun().end(), ...spans]) await serve.send([span])
  await eventually(() => expect(backend.got.spans).not.toEqual([]))
  await serve.stop()
  expect(backend.got.spans).toMatchObject([
    { name: 'spanwatch.finding', parentSpanId: spans[5].spanId },
    { name: 'loop/spinning' },
  ])
})

test('with the destination down, spans wait in storage through a crash, and are delivered later', async () => {
  let isDown = true
  const backend = await startRecordingReceivers({}, () => {
    if (isDown) throw new RetryableError('down', 'unavailable')
  })
  const config = configFor({ url: backend.httpUrl })
  const [queued, held] = [loopingRun().end(), loopingRun(3, { seed: 'held' }).end()]
  const first = await startServe({ config })
  await first.send(queued)
  await eventually(async () => expect(await first.metrics()).toContain('spanwatch_forward_backlog{signal="traces"} 8'))
  await first.send(held)
  await first.stop('SIGKILL')
  isDown = false
  const second = await startServe({ storage: first.storage, config })
  await eventually(() => expect(backend.got.spans).toHaveLength(16))
  await second.stop()
  expect(backend.got.spans).toHaveLength(16)
  expect(idsOf(withoutIncidents(backend.got.spans))).toEqual(idsOf([...queued, ...held]))
  expect(findingEvents(backend.got.spans).sort()).toEqual(
    [queued, held].map((spans) => [spans[5].spanId, 'spinning']).sort(),
  )
})

test('SIGTERM forwards what is held', async () => {
  const backend = await startRecordingReceivers()
  const serve = await startServe({ config: configFor({ url: backend.grpcUrl, hold_seconds: 300 }) })
  await serve.send(loopingRun().end())
  expect(await serve.stop()).toBe(0)
  expect(backend.got.spans).toHaveLength(8)
})

const log = plainLog('Started.')
const theirs = {
  resourceMetrics: [
    { scopeMetrics: [{ metrics: [{ name: 'shop.orders', gauge: { dataPoints: [{ asInt: '3' }] } }] }] },
  ],
}

async function sendMetrics(serve) {
  const headers = { 'content-type': 'application/json' }
  const reply = await fetch(`${serve.httpUrl}/v1/metrics`, { method: 'POST', headers, body: JSON.stringify(theirs) })
  return reply.json()
}

test("logs, our metrics and the senders' metrics go to their own destinations", async () => {
  const backend = await startRecordingReceivers()
  const serve = await startServe({
    config: configFor({ metrics_interval_seconds: 0.2 }),
    args: ['--forward-logs', backend.grpcUrl, '--forward-metrics', backend.httpUrl],
  })
  await serve.sendLogs([log])
  await serve.send(loopingRun().end())
  expect(await sendMetrics(serve)).toEqual({})
  await eventually(() => {
    expect(backend.got.logs).toEqual([log])
    const metrics = backend.got.metrics.map(metricsToJson).join()
    for (const name of ['shop.orders', 'spanwatch.findings', 'spanwatch.waste.usd'])
      expect(metrics).toContain(`"name":"${name}"`)
  })
  expect(backend.got.spans).toEqual([])
})

test("by default the senders' logs and metrics follow the spans, and ours do not", async () => {
  const backend = await startRecordingReceivers()
  const serve = await startServe({ config: configFor({ url: backend.grpcUrl }) })
  await serve.sendLogs([log])
  expect(await sendMetrics(serve)).toEqual({})
  await serve.stop()
  expect(backend.got.logs).toEqual([log])
  expect(backend.got.metrics.map(metricsToJson)).toEqual([expect.stringContaining('shop.orders')])
})

test.each([false, true])('a sender hears that its metrics have nowhere to go (--forward: %s)', async (forwards) => {
  const tracesOnly = await startBackend()
  const serve = await startServe({ config: configFor(forwards ? { url: tracesOnly.url } : {}) })
  expect(await sendMetrics(serve)).toEqual({
    partialSuccess: { rejectedDataPoints: '1', errorMessage: expect.stringContaining('--forward-metrics') },
  })
  await serve.sendLogs([log])
  await eventually(async () => expect(await serve.metrics()).not.toMatch(/forward_backlog\S* [1-9]/))
  expect(serve.output.stderr).not.toContain('Cannot deliver')
})
