import { expect, test } from 'vitest'
import { noModels, setupFor } from '../../test/support/analyze.ts'
import { healthyRun } from '../../test/support/runs.ts'
import { Engine } from './engine.ts'
import { HistoryCache } from './history-cache.ts'

const setup = setupFor({ models: noModels })
const always = () => true

/** Holds two open runs and then twenty that are over, in a bound that is `roomFor` times what they take. */
function filled(roomFor) {
  const engine = new Engine(setup.plan, setup.services)
  const limits = { maxBytes: Number.POSITIVE_INFINITY, idleMs: 1000, endedMs: 100 }
  const cache = new HistoryCache(engine, limits)
  const traceIds = Array.from({ length: 22 }, (_, n) => {
    const run = healthyRun({ seed: `run ${n}` })
    for (const span of n < 2 ? run.spans : run.end()) cache.add(setup.mapper(span, []), 0)
    return run.traceId
  })
  engine.takeChanged()
  limits.maxBytes = roomFor * cache.bytes
  return { cache, open: traceIds.slice(0, 2), ended: traceIds.slice(2) }
}

test('with room to spare, each run stays for its time', () => {
  const { cache, open, ended } = filled(1)
  expect(cache.evict(99, always)).toEqual([])
  expect(cache.evict(100, always)).toEqual(ended)
  expect(cache.evict(1000, always)).toEqual(open)
  expect(cache.bytes).toBe(0)
})

test('when memory is short, runs that are over go before older ones that are open', () => {
  const { cache, ended } = filled(0.9)
  expect(cache.evict(1, always)).toEqual(ended.slice(0, 3))
})

test('runs that are over can be held to a tenth of the memory, the newest staying', () => {
  const { cache, ended } = filled(1)
  expect(cache.evict(1, () => false, { keepsFewEnded: true })).toEqual([])
  expect(cache.evict(1, always, { keepsFewEnded: true })).toEqual(ended.slice(0, -2))
  expect(cache.size).toBe(4)
})
