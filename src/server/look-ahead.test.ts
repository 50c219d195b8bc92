import { setImmediate } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { LookAhead } from './look-ahead.ts'

const [first, second, other] = [{ traceId: 'a', n: 1 }, { traceId: 'a', n: 2 }, { traceId: 'b' }]
const STORED = { spanIds: new Set(['earlier']), logIds: new Set(), hasSummary: true }
const always = () => true

/** With `first` waiting for a query that the test ends. */
async function asking() {
  const queries = []
  const onAnswered = vi.fn()
  const lookUp = (traceIds) => new Promise((resolve, reject) => queries.push({ traceIds, resolve, reject }))
  const ahead = new LookAhead(lookUp, onAnswered)
  expect(ahead.exchange([first], always).due).toEqual([])
  await setImmediate()
  const answer = async (index, stored) => {
    queries[index].resolve(new Map(stored))
    await setImmediate()
  }
  return { ahead, queries, onAnswered, answer }
}

test('other traces go on while one waits, and its parcels then come in order, with the answer', async () => {
  const { ahead, onAnswered, answer } = await asking()
  expect(ahead.exchange([other, second], (parcel) => parcel !== other).due).toEqual([other])
  await answer(0, [['a', STORED]])
  expect(onAnswered).toHaveBeenCalledOnce()
  expect(ahead.exchange([], always)).toEqual({ due: [first, second], lookedUp: new Map([['a', STORED]]) })
})

test.each([
  ['was taken', (ahead) => expect(ahead.exchange([], () => false)).toEqual({ due: [first], lookedUp: new Map() })],
  ['went to another worker', (ahead) => ahead.release('a')],
])('an answer does not count for a trace that %s meanwhile', async (_, interrupt) => {
  const { ahead, answer } = await asking()
  interrupt(ahead)
  ahead.exchange([second], always)
  await answer(0, [])
  expect(ahead.exchange([], always).due).toEqual([])
  await answer(1, [['a', STORED]])
  expect(ahead.exchange([], always)).toEqual({ due: [second], lookedUp: new Map([['a', STORED]]) })
})

test('after a failed query the parcels are due, and their trace does not pass for new', async () => {
  const { ahead, queries } = await asking()
  queries[0].reject(new Error('storage is down'))
  await setImmediate()
  expect(ahead.exchange([], always)).toEqual({ due: [first], lookedUp: new Map() })
})
