import { expect, test } from 'vitest'
import { mapRuns } from './index.ts'

test('the event loop turns between runs, even where their work waits for nothing', async () => {
  async function* runs() {
    yield* [[], [], []]
  }
  const events = []
  const work = async () => {
    events.push('run')
    setImmediate(() => events.push('turn'))
  }
  for await (const _ of mapRuns(runs(), work));
  expect(events).toEqual(['run', 'turn', 'run', 'turn', 'run', 'turn'])
})

test("a run's failure reaches the caller after the results before it, and is never unhandled", async () => {
  async function* runs() {
    yield* ['sound', 'broken', 'later']
  }
  const work = async (run) => {
    if (run === 'broken') throw new Error('The run failed.')
    return run
  }
  const unhandled = []
  const note = (error) => unhandled.push(error)
  process.on('unhandledRejection', note)
  const results = mapRuns(runs(), work)
  const first = await results.next().finally(() => process.off('unhandledRejection', note))
  expect(first.value).toBe('sound')
  await expect(results.next()).rejects.toThrow('The run failed.')
  expect(unhandled).toEqual([])
})
