import { expect, test } from 'vitest'
import { workerFor } from './holdings.ts'
import { Router } from './router.ts'

/** An id that goes to this one of three workers. */
const idFor = (worker, prefix) =>
  [...'abcdefghijklmnop'].map((end) => prefix + end).find((id) => workerFor(id, 3) === worker)
const trace = idFor(0, 'trace ')

function setUp({ isPublishing = false } = {}) {
  const heard = [[], [], []]
  const barred = []
  const router = new Router({
    workers: 3,
    threadOf: (worker) => ({
      tell: (method, given) => heard[worker].push(...(method === 'add' ? given : [method])),
    }),
    isPublishing: () => isPublishing,
    onBarred: (_, errands) => barred.push(...errands.map(({ parcel }) => parcel.spans[0])),
  })
  const send = (span) => router.send([{ parcel: { traceId: trace, spans: [span], logs: [], isRefresh: false } }])
  return { router, heard, barred, send }
}

test('a trace that is handed over takes its parcels along, and the old tickets no longer count', () => {
  const { router, heard, send } = setUp({ isPublishing: true })
  send('first')
  router.handOver(0, trace, idFor(1, 'talk '), [])
  send('second')
  expect(heard[0]).toMatchObject([{ spans: ['first'] }, 'release'])
  expect(heard[1]).toMatchObject([{ spans: ['first'], mustFlush: true }, { isRefresh: true }, { spans: ['second'] }])
  expect(router.holdings.redeem([heard[0][0].ticket])).toEqual([])
  expect(router.holdings.redeem(heard[1].map(({ ticket }) => ticket))).toHaveLength(3)
  expect(router.holdings.hasErrands).toBe(false)
})

test("a claim takes a trace from its first worker, but not from its conversation's", () => {
  const { router, heard, send } = setUp()
  send('first')
  router.claim(2, [trace])
  expect(heard[2]).toMatchObject([{ spans: ['first'] }])
  router.handOver(2, trace, idFor(1, 'talk '), [])
  router.claim(2, [trace])
  router.handOver(0, trace, idFor(2, 'talk '), [])
  expect(router.holdings.workerOf(trace)).toBe(1)
})

test('a worker that lets a trace go stays its holder while a parcel is on its way', () => {
  const { router, heard, send } = setUp()
  router.claim(2, [trace])
  send('first')
  router.holdings.leave(trace, 2)
  expect(router.holdings.workerOf(trace)).toBe(2)
  router.holdings.redeem([heard[2][0].ticket])
  router.holdings.leave(trace, 2)
  expect(router.holdings.get(trace)).toBeUndefined()
})

test('the next worker gets what was not done and hears of a missed erasure, until the trace has ended two', () => {
  const { router, heard, barred, send } = setUp()
  send('first')
  router.forgetErased()
  router.onEnded(0, new Error('Gone.'), trace)
  heard[0].length = 0
  router.onReplaced(0)
  expect(heard[0]).toMatchObject([{ spans: ['first'] }, 'forgetErased'])
  router.onEnded(0, new Error('Gone.'), trace)
  send('second')
  router.claim(1, [trace])
  expect(barred).toEqual(['first', 'second'])
  expect(router.holdings.get(trace)).toBeUndefined()
})

/** Gives one worker more new traces than it may have waiting. */
function overloaded() {
  const heard = []
  const tell = (method, given) => heard.push(...(method === 'add' ? given : []))
  const router = new Router({ workers: 1, threadOf: () => ({ tell }), isPublishing: () => false })
  const errandFor = (traceId, more) => ({ parcel: { traceId, spans: ['span'], logs: [], isRefresh: false }, ...more })
  router.send(Array.from({ length: 2000 }, (_, at) => errandFor(`trace ${at}`)))
  const finish = (count) => {
    router.holdings.redeem(heard.splice(0, count).map(({ ticket }) => ticket))
    router.admitWaiting()
  }
  return { router, heard, errandFor, finish }
}

test('while a worker is behind, new traces wait, and one that keeps growing does not wait for the rest', () => {
  const { router, heard, errandFor, finish } = overloaded()
  const sentOf = (id) => heard.filter(({ traceId }) => traceId === id).length
  router.send([errandFor('trace 999'), errandFor('quiet'), errandFor('loop'), errandFor('loop')])
  expect(['trace 999', 'trace 1000', 'quiet', 'loop'].map(sentOf)).toEqual([2, 0, 0, 0])
  finish(300)
  expect(['trace 1000', 'quiet', 'loop'].map(sentOf)).toEqual([1, 0, 2])
  while (heard.length > 0) finish(heard.length)
  expect(router.hasErrands).toBe(false)
})

test('the errands of a failed insert are over, whether they were sent or still wait', async () => {
  const { router, heard, errandFor, finish } = overloaded()
  const released = []
  const insert = router.follow(Promise.reject(new Error('The disk is full.')))
  router.send(['trace 0', 'new'].map((id) => errandFor(id, { insert, release: () => released.push(id) })))
  expect(heard.at(-1)).toMatchObject({ traceId: 'trace 0', insert: insert.id })
  await insert.ended
  while (heard.length > 0) finish(heard.length)
  expect([released, router.hasErrands]).toEqual([['trace 0', 'new'], false])
})
