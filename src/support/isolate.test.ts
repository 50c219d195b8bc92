import { readFile } from 'node:fs/promises'
import { expect, test } from 'vitest'
import { Background } from './background.ts'
import { isPassing, RetryableError } from './errors.ts'
import { isolateFaults } from './isolate.ts'
import { silentLogger } from './log.ts'

const outage = new RetryableError('down', 'unavailable')

test("outages and the system's errors pass, and faults of the input do not", async () => {
  const errors = [outage, await readFile('/no/such/file').catch((error) => error), new RangeError('deep'), 'text']
  expect(errors.map(isPassing)).toEqual([true, true, false, false])
})

test('finds each guilty item, and does the work on all the others', async () => {
  const done = []
  const faults = await isolateFaults([1, 2, 3, 4, 5, 6, 7], async (some) => {
    if (some.some((item) => item % 3 === 0)) throw new TypeError('odd')
    done.push(...some)
  })
  expect([faults.map(({ item }) => item), done]).toEqual([
    [3, 6],
    [1, 2, 4, 5, 7],
  ])
})

test('background work outlasts an outage, gives up on a permanent error, and blames no item for a stop', async () => {
  const background = new Background(silentLogger)
  const errors = [outage, new TypeError('odd')]
  await expect(background.persist(() => Promise.reject(errors.shift()))).rejects.toThrow(TypeError)
  background.stop()
  await expect(isolateFaults([1], () => background.persist(async () => {}))).rejects.toThrow(RetryableError)
})
