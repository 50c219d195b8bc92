import { serialize } from 'node:v8'
import { expect, test } from 'vitest'
import { sampleCall, traceIdOf } from '../../test/store/samples.ts'
import { packCalls, unpackCalls } from './packed-calls.ts'

const callsOf = (count) =>
  Array.from({ length: count }, (_, at) => sampleCall(traceIdOf('long'), { span_id: `${at}`, agent: 'é😀' }))

test.each([0, 1, 999, 1000, 2500])('%i calls reach another thread whole and in order', (count) => {
  const calls = callsOf(count)
  expect([...unpackCalls(structuredClone(packCalls(calls)))]).toEqual(calls)
})

test("a long run's calls cross in a small part of their size", () => {
  const calls = callsOf(10_000)
  expect(serialize(packCalls(calls)).length).toBeLessThan(serialize(calls).length / 10)
})
