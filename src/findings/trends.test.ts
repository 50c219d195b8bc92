import { expect, test } from 'vitest'
import { Random } from '../../test/fuzz/random.ts'
import { range } from '../../test/support/loops.ts'
import { trendsOf } from './trends.ts'

const count = ([hits, runs]) => ({ hits, runs })
const historyOf = (lastHour, restOfDay, baseline) => ({
  lastHour: count(lastHour),
  restOfDay: count(restOfDay),
  baseline: count(baseline),
})

test.each([
  ['a first case', [1, 5], [0, 50], [0, 300], { is_new: true, is_rising: false }],
  ['a first case with too little before it', [1, 5], [0, 10], [0, 0], undefined],
  ['a burst in the last hour', [10, 20], [15, 400], [110, 3000], { is_new: false, is_rising: true, period: 'hour' }],
  ['a rise through a quiet day', [0, 2], [14, 50], [12, 350], { is_rising: true, period: 'day' }],
  ['a new pattern that spreads', [9, 20], [0, 100], [0, 700], { is_new: true, is_rising: true }],
  ['more cases among more runs', [40, 1000], [4, 100], [28, 700], undefined],
  ['a small rise among very many runs', [4800, 1e5], [1e5, 2e6], [6e5, 15e6], undefined],
])('%s', (_, lastHour, restOfDay, baseline, expected) => {
  expect(trendsOf([historyOf(lastHour, restOfDay, baseline)])).toMatchObject([expected])
})

test('ten steady patterns, looked at every five minutes for 100 days, are called rising on at most two days', () => {
  const random = new Random(1)
  const [HOUR, DAY, RUNS] = [12, 288, 10]
  const slots = range(108 * DAY)
  const totals = range(10).map((pattern) => {
    let sum = 0
    return slots.map(() => (sum += range(RUNS).filter(() => random.oneIn(10 * (pattern + 1))).length))
  })
  const between = (hits, from, to) => [hits[to] - hits[from], (to - from) * RUNS]
  const alarms = slots.slice(8 * DAY).filter((now) => {
    const histories = totals.map((hits) =>
      historyOf(
        between(hits, now - HOUR, now),
        between(hits, now - DAY, now - HOUR),
        between(hits, now - 8 * DAY, now - DAY),
      ),
    )
    return trendsOf(histories).some((trend) => trend?.is_rising)
  })
  expect(new Set(alarms.map((now) => Math.floor(now / DAY))).size).toBeLessThanOrEqual(2)
})
