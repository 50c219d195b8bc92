import { expect, test } from 'vitest'
import { analyzeSpans } from './support/analyze.ts'
import { Script, START_MS } from './support/script.ts'
import { eventually, startServe } from './support/serve.ts'

const DAY_MS = 86_400_000
const working = (seed: string, service = 'shop') =>
  new Script({ seed, service, content: false }).call('fetch', {}, 'ok')

test('a run that hangs is stalled, stays so over a restart, and is retracted when it goes on', async () => {
  const config = { models: { enabled: false }, detectors: { runaway: { stalled_minutes: 0.03 } } }
  const first = await startServe({ config })
  const hanging = working('hanging')
  const finished = ['a', 'b', 'c'].flatMap((seed) => working(seed).end())
  const rootless = ['d', 'e', 'f', 'g'].flatMap((seed) => working(seed, 'roots-go-elsewhere').spans)
  await first.send([...finished, ...rootless, ...hanging.spans])
  const stalled = { kind: 'stalled', trace_id: hanging.traceId, span_id: hanging.spans[1].spanId, revision: 1 }
  const counted = `SELECT findings FROM traces WHERE trace_id = '${hanging.traceId}'`
  await eventually(async () => expect(await first.query(counted)).toEqual([{ findings: 1 }]))
  expect(await first.findings()).toMatchObject([stalled])
  await first.stop()

  // Spans that are sent again are no sign of life.
  const second = await startServe({ config, storage: first.storage })
  await second.send(hanging.spans)
  expect(await second.findings()).toMatchObject([stalled])
  await second.send(hanging.say('Done.').end())
  await eventually(async () => expect(await second.query(counted)).toEqual([{ findings: 0 }]))
  expect(await second.findings()).toEqual([])
})

test("a metric is followed over a service's runs and over a restart, as analyze follows it", async () => {
  const config = {
    models: { enabled: false },
    detectors: { convergence: { metrics: { accuracy: { across_runs: true } } } },
  }
  const runs = [0.85, 0.85, 0.84, 0.74, 0.72, 0.73].map((value, day) =>
    new Script({ seed: `day ${day}`, startMs: START_MS + day * DAY_MS })
      .span('evaluate', { 'spanwatch.metric.accuracy': value })
      .end(),
  )
  const first = await startServe({ config })
  await first.send(runs.slice(0, 3).flat())
  await first.stop()

  const second = await startServe({ config, storage: first.storage })
  await second.send(runs.slice(3, 5).flat())
  await eventually(async () => expect(await second.query('SELECT sum(findings) AS n FROM traces')).toEqual([{ n: 1 }]))
  await second.send(runs[5])
  const [offline] = (await analyzeSpans(runs.flat(), { settings: config, only: ['convergence'] })).findings
  expect(offline).toMatchObject({ kind: 'regression', count: 2 })
  await eventually(async () => expect(await second.findings()).toMatchObject([{ ...offline, revision: 2 }]))
})
