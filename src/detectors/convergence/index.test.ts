import { expect, test } from 'vitest'
import { analyzeSpans } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'

function report(name: string, values: number[], script = new Script()): Script {
  for (const value of values) script.span('step', { [`spanwatch.metric.${name}`]: value })
  return script
}

const check = (script: Script, convergence = {}) =>
  analyzeSpans(script.end(), { only: ['convergence'], settings: { detectors: { convergence } } })
const repeated = (values: number[], times: number): number[] => Array(times).fill(values).flat()

test.each([
  ['plateau', 'loss', [0.342, 0.341, 0.342, 0.341, 0.342, 0.341]],
  ['plateau', 'val/loss', [0.9, 0.6, ...repeated([0.5], 6)]],
  ['plateau', 'accuracy', repeated([0.8, 0.77, 0.79, 0.78], 5)],
  ['plateau', 'coherence', [0.3, ...repeated([0.6], 4)]],
  ['plateau', 'perplexity', repeated([41.02, 41], 3)],
  ['regression', 'accuracy', [0.85, 0.83, 0.79, 0.76, 0.72]],
  ['regression', 'passRate', [85, 85, 85, 72, 72]],
  ['regression', 'loss', [0.9, 0.5, 0.4, 0.41, 0.55, 0.54]],
  ['thrashing', 'f1', [0.62, 0.81, 0.58, 0.79, 0.61, 0.8]],
  ['thrashing', 'reward', [620, 810, 580, 790, 610, 800]],
  ['thrashing', 'mystery', [0.2, 0.8, 0.3, 0.9, 0.2, 0.7]],
  ['divergence', 'loss', [0.5, 0.7, 0.9, 1.2, 1.8]],
  ['divergence', 'error_rate', [0.002, 0.003, 0.005, 0.008, 0.02]],
  ['divergence', 'accuracy', [0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.4]],
  ['divergence', 'loss', [0.9, 0.7, Number.NaN]],
])('%s of %s: %j', async (kind, name, values) => {
  expect((await check(report(name, values))).findings).toMatchObject([{ kind, severity: 'warning', subject: name }])
})

test.each([
  ['steady gains with a bump', 'loss', [1.8, 1.2, 0.9, 0.93, 0.7, 0.55]],
  ['a small loss that is still falling', 'loss', [0.0209, 0.0207, 0.0205, 0.0203, 0.0201, 0.02]],
  ['a perfect score', 'accuracy', repeated([1], 8)],
  ['no errors', 'errors', repeated([0], 8)],
  ['one outlier', 'accuracy', [0.7, 0.75, 0.3, 0.78, 0.8, 0.82]],
  ['one lucky value', 'accuracy', [0.7, 0.72, 0.9, 0.74, 0.76, 0.78]],
  ['top marks', 'rating', [3, ...repeated([5], 4)]],
  ['a plateau that was left behind', 'loss', [...repeated([0.5], 7), 0.4, 0.3]],
  ['pass-or-fail marks', 'correctness', [1, 0, 1, 0, 1, 0, 0]],
  ['a falling toxicity score', 'toxicity_score', [0.9, 0.7, 0.5, 0.3, 0.1]],
  ['too few values', 'loss', [0.1, 0.5, 0.9]],
])('no alarm for %s', async (_, name, values) => {
  expect((await check(report(name, values))).alarms).toEqual([])
})

test('a direction that the name does not give comes from the settings', async () => {
  const rising = () => report('entropy', [1, 2, 3, 4, 5])
  const { findings, trace } = await check(rising())
  expect([findings, trace.checks.convergence]).toEqual([[], 'partial'])
  expect(trace.check_notes.convergence).toContain('metrics."entropy".direction')
  const set = await check(rising(), { metrics: { entropy: { direction: 'down' } } })
  expect(set.findings).toMatchObject([{ kind: 'divergence' }])
})

test('resting at the goal is no plateau', async () => {
  expect((await check(report('f1', repeated([0.9], 8)), { metrics: { f1: { goal: 0.9 } } })).findings).toEqual([])
})

test('a series goes on across the traces of a conversation', async () => {
  const script = new Script({ conversation: 'c' })
  for (const value of [0.85, 0.83, 0.79, 0.76, 0.72]) report('accuracy', [value], script).nextTrace()
  expect((await check(script)).findings).toMatchObject([{ kind: 'regression' }])
})
