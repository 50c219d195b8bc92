import { expect, test } from 'vitest'
import { noModels, setupFor } from '../../test/support/analyze.ts'
import { healthyRun } from '../../test/support/runs.ts'
import { systemClock } from '../support/clock.ts'
import { Engine } from './engine.ts'
import { Scheduler } from './scheduler.ts'

/** The order in which eight waiting runs are first reported on. */
async function orderWith(suspects) {
  const { plan, services, mapper } = setupFor({ models: noModels })
  const engine = new Engine(plan, services)
  for (let n = 0; n < 8; n++)
    for (const span of healthyRun({ seed: `run ${n}` }).spans.slice(0, 2)) engine.add(mapper(span, []))
  const runs = engine.takeChanged()
  const reported = new Set()
  const errors = []
  const scheduler = new Scheduler(
    systemClock,
    (_, run) => reported.add(runs.indexOf(run)),
    (error) => errors.push(error),
  )
  for (const [n, run] of runs.entries()) scheduler.schedule(run, { isSuspect: suspects.includes(n) })
  await scheduler.finishAll()
  expect(errors).toEqual([])
  return [...reported].join('')
}

test.each([
  [[], '01234567'],
  [[7], '70123456'],
  [[4, 5, 6, 7], '40516273'],
  [[0, 1, 2, 3, 4, 5, 6, 7], '01234567'],
])('the suspects %j take turns with the backlog', async (suspects, order) => {
  expect(await orderWith(suspects)).toBe(order)
})
