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
