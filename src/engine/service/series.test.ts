import { expect, test } from 'vitest'
import { analyzeSpans } from '../../../test/support/analyze.ts'
import { Script, START_MS } from '../../../test/support/script.ts'

const DAY_MS = 86_400_000
const FALLING = [0.85, 0.85, 0.84, 0.74, 0.72]

/** One run a day, in which the metric rises to the day's value. */
function daily(values: number[], service = 'support') {
  return values.map((value, day) =>
    new Script({ seed: `${service} ${day}`, service, startMs: START_MS + day * DAY_MS })
      .span('draft', { 'spanwatch.metric.accuracy': 0.1 })
      .span('final', { 'spanwatch.metric.accuracy': value })
      .end(),
  )
}

function check(runs, accuracy: object = { across_runs: true }) {
  const settings = { detectors: { convergence: { metrics: { accuracy } } } }
  return analyzeSpans(runs.flat(), { only: ['convergence'], settings })
}

test("a service's runs are one series, in whatever order they are read", async () => {
  const runs = daily(FALLING)
  const { findings } = await check([...runs, ...daily([0.9, 0.91, 0.92, 0.93, 0.94], 'billing')].reverse())
  expect(findings).toMatchObject([
    { kind: 'regression', service: 'support', span_id: runs[4][1].spanId, evidence: { values: FALLING } },
  ])
})

test('only where the user asks', async () => {
  expect((await check(daily(FALLING), {})).findings).toEqual([])
})

test('holding steady from run to run is no plateau', async () => {
  expect((await check(daily(Array(25).fill(0.85)))).findings).toEqual([])
})

test('noisy runs can be averaged', async () => {
  const runs = daily(FALLING.flatMap((value) => [value - 0.12, value + 0.12]))
  expect((await check(runs)).findings).toMatchObject([{ kind: 'thrashing' }])
  expect((await check(runs, { across_runs: true, runs_per_step: 2 })).findings).toMatchObject([{ kind: 'regression' }])
})
