import { expect, it } from 'vitest'
import { Random } from '../../../test/fuzz/random.ts'
import { Caches } from '../../support/caches.ts'
import { chanceOfRise, differenceOf, meanOf, rateOf } from '../../support/statistics.ts'
import { BlindSpots } from '../blind-spots.ts'
import { judge } from './judge.ts'
import { Profiler } from './profile.ts'

const momentsOf = (values) => ({
  count: values.length,
  sum: values.reduce((sum, value) => sum + value, 0),
  squares: values.reduce((sum, value) => sum + value ** 2, 0),
})

// The expected values are SciPy's.
it.each([
  [4, 100, 5, 100, 0.5],
  [4, 100, 25, 100, 1.49441705e-5],
  [25, 100, 4, 100, 0.999998287],
  [0, 4, 4, 4, 0.0142857143],
  [3, 7, 2, 90, 0.999950796],
  [20000, 500000, 20500, 500000, 0.00568095624],
  [20000, 500000, 9000, 500000, 1.0],
])('from %i of %i to %i of %i has the chance %f', (before, beforeRuns, after, afterRuns, chance) => {
  const found = chanceOfRise({ hits: before, runs: beforeRuns }, { hits: after, runs: afterRuns })
  expect(found / chance).toBeCloseTo(1, 5)
})

it('gives the intervals of Wilson, Student and Welch', () => {
  const near = (...values) =>
    Object.fromEntries(['value', 'low', 'high'].map((key, index) => [key, expect.closeTo(values[index], 2)]))
  const [before, after] = [momentsOf([3, 4, 4, 5, 6, 8]), momentsOf([5, 9, 7, 12, 8, 10, 11])]
  expect(rateOf({ hits: 4, runs: 100 })).toEqual(near(0.04, 0.0157, 0.0984))
  expect(meanOf(before)).toEqual(near(5.0, 3.1227, 6.8773))
  expect(differenceOf(before, after)).toEqual(near(3.8571, 1.2822, 6.4321))
  expect(differenceOf(momentsOf(Array(7).fill(0.1)), momentsOf(Array(90).fill(0.1))).value).toBe(0)
})

/** `runs` holds, for each run, the subjects on which it looped. */
function setOf(runs) {
  const group = (scope, name, subject, hits) =>
    hits > 0 ? [{ scope, name, subject, hits, severity: 'warning', examples: [] }] : []
  const bySubject = new Map()
  for (const subject of runs.flat()) bySubject.set(subject, (bySubject.get(subject) ?? 0) + 1)
  const any = runs.filter((subjects) => subjects.length > 0).length
  const none = momentsOf([])
  return {
    name: 'set',
    totals: { runs: runs.length, tool_errors: none, steps: none, cost_usd: none },
    groups: [
      ...group('severity', 'warning', '', any),
      ...group('kind', 'loop/spinning', '', any),
      ...[...bySubject].flatMap(([subject, hits]) => group('pattern', 'loop/spinning', subject, hits)),
    ],
    profile: new Profiler().finish(new Map(), new Caches()),
    blindSpots: new BlindSpots(),
  }
}

const fails = async (base, head) =>
  (await judge({ base: setOf(base), head: setOf(head) }, 'warning', async () => new Map())).has_risen
const hundred = (subjectsOf) => Array.from({ length: 100 }, (_, run) => subjectsOf(run))
const looping = (count) => hundred((run) => (run < count ? ['search'] : []))

it('passes 4 to 5 runs in 100, and fails 4 to 25', async () => {
  expect(await fails(looping(4), looping(5))).toBe(false)
  expect(await fails(looping(4), looping(25))).toBe(true)
  expect(await fails(looping(25), looping(4))).toBe(false)
})

it('fails 4 to 25 among hundreds of other patterns, and where each run loops on another tool', async () => {
  const noisy = (count) =>
    looping(count).map((subjects, run) => [
      ...subjects,
      ...[1, 2, 3].map((n) => `tool ${n} ${run}`),
      `common ${run % 10}`,
    ])
  expect(await fails(noisy(4), noisy(25))).toBe(true)
  const scattered = (count) => hundred((run) => (run < count ? [`tool ${run}`] : []))
  expect(await fails(scattered(4), scattered(25))).toBe(true)
})

it.each([
  [1, 100, 100],
  [5, 400, 30],
  [30, 100, 100],
  [200, 40, 100],
])('with %i patterns, equal sets of %i and %i runs fail at most one time in twenty', async (patterns, ...sizes) => {
  const random = new Random(patterns)
  const trials = 600
  const percents = Array.from({ length: patterns }, (_, index) => [30, 1, 4, 10, 50][index % 5])
  const draw = (runs) =>
    Array.from({ length: runs }, () =>
      percents.flatMap((percent, index) => (random.below(100) < percent ? `${index}` : [])),
    )
  let failures = 0
  for (let trial = 0; trial < trials; trial++) failures += Number(await fails(draw(sizes[0]), draw(sizes[1])))
  expect(failures).toBeGreaterThan(0)
  expect(failures).toBeLessThanOrEqual(trials / 20)
})
