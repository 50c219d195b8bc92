import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import { Listener, StorageProxy } from '../faults/servers.ts'
import { apiOf } from '../support/api.ts'
import { testDatabase } from '../support/clickhouse-server.ts'
import { witness } from '../support/plugins.ts'
import { startRecordingReceivers } from '../support/receivers.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { eventually, startServe } from '../support/serve.ts'
import { runsOfVersion } from '../support/versions.ts'

/** A `serve` whose inserts into a table can be held, and a way to see which spans its checks have met. */
async function setUp(pipeline = {}, webhook = {}) {
  const database = await testDatabase()
  onTestFinished(() => database.close())
  const [proxy, listener] = [await new StorageProxy(database.url).listen(), await new Listener().listen()]
  onTestFinished(() => [proxy, listener].forEach((server) => void server.close()))
  const backend = await startRecordingReceivers()
  const { path, hasMet } = witness()
  const serve = await startServe({
    storage: ['--clickhouse', `${proxy.url}/${database.database}`],
    config: {
      models: { enabled: false },
      plugins: [path],
      forward: { url: backend.httpUrl, hold_seconds: 0.1 },
      webhooks: [{ url: listener.url, ...webhook }],
      pipeline: { workers: 1, ...pipeline },
    },
  })
  return {
    serve,
    proxy,
    alerts: listener.events,
    forwarded: ({ spanId }) => backend.got.spans.filter((span) => span.spanId === spanId),
    hasMet,
    verdictOn: ({ traceId }) => apiOf(serve).get(`/traces/${traceId}/verdict?wait_ms=30000`),
  }
}

test('a span is checked while its insert is in flight, and nothing comes of it unless it is stored', async () => {
  const { serve, proxy, alerts, forwarded, hasMet, verdictOn } = await setUp()
  const run = loopingRun(3)
  const last = run.spans.at(-1)
  await serve.send(run.spans.slice(0, -1))
  expect(await verdictOn(run)).toMatchObject({ verdict: 'healthy' })

  const endHold = proxy.hold('sw_spans')
  const answer = serve.post('/v1/traces', encodeTraces([last]))
  await eventually(() => expect(hasMet(last)).toBe(true))
  expect(await serve.findings()).toEqual([])
  proxy.mood = 'refusing'
  endHold()
  expect((await answer).status).toBe(503)
  proxy.mood = 'well'

  // Another report on the run, which must not bring the refused span back.
  await serve.send(run.spans.slice(0, 1))
  expect(await verdictOn(run)).toMatchObject({ verdict: 'healthy', complete: true })
  expect(await serve.query('SELECT spans FROM traces')).toEqual([{ spans: run.spans.length - 1 }])
  expect([alerts.size, forwarded(last)]).toEqual([0, []])

  await serve.send([last])
  expect(await verdictOn(run)).toMatchObject({ verdict: 'warning', findings: [{ detector: 'loop' }] })
  await eventually(() => expect([alerts.size, forwarded(last).length]).toEqual([1, 1]))
  expect(forwarded(last)[0].events.map(({ name }) => name)).toContain('spanwatch.finding')
})

test('a finding is stored and sent while the summaries of an earlier round are still being written', async () => {
  const { serve, proxy, alerts, hasMet, verdictOn } = await setUp()
  const [earlier, run] = [healthyRun(), loopingRun(3)]
  const endHold = proxy.hold('sw_traces')
  await serve.send(earlier.spans)
  await eventually(async () => expect(await serve.query('SELECT * FROM llm_calls')).not.toEqual([]))
  expect(hasMet(earlier.spans[0])).toBe(true)

  await serve.send(run.spans)
  await eventually(() => expect(alerts.size).toBe(1))
  expect(await serve.findings()).toMatchObject([{ detector: 'loop' }])
  expect(await serve.query('SELECT * FROM traces')).toEqual([])
  endHold()
  expect(await verdictOn(run)).toMatchObject({ verdict: 'warning', complete: true })
})

test("a trend is looked for once the incident's own summary is stored, and not after an earlier one", async () => {
  const { serve, proxy, alerts } = await setUp({}, { triggers: ['new'] })
  const endFirst = proxy.hold('sw_traces')
  await serve.send(runsOfVersion('1.4', 20, 0, { startMs: Date.now() - 2 * 86_400_000 }))
  await eventually(() => expect(proxy.timesHeld).toBe(1))
  const endSecond = proxy.hold('sw_traces')
  await serve.send(runsOfVersion('1.5', 1, 1, { startMs: Date.now() - 60_000 }))
  await eventually(async () => expect(await serve.findings()).not.toEqual([]))
  // Time for the incident to be noted, and then for a look that would come too soon.
  await sleep(500)
  endFirst()
  await sleep(2500)
  endSecond()
  await eventually(() => expect([...alerts.values()].map(({ type }) => type)).toContain('pattern.new'))
})

test('while the queue is full a sender is told to retry, and one that is waiting gets in when there is room', async () => {
  const { serve, proxy, verdictOn } = await setUp({ queue_mb: 0.001 })
  const run = loopingRun(3)
  const endHold = proxy.hold('sw_traces')
  await serve.send(healthyRun().spans)
  expect((await serve.post('/v1/traces', encodeTraces(run.spans))).status).toBe(503)
  expect(await serve.metrics()).toMatch(/^spanwatch_exports_refused_total\{.*reason="overloaded".*\} 1$/m)

  const waiting = serve.send(run.spans)
  endHold()
  await waiting
  expect(await verdictOn(run)).toMatchObject({ verdict: 'warning', spans: run.spans.length })
})
