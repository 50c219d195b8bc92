import { expect, test } from 'vitest'
import { analyzeSpans, noModels } from '../../../../test/support/analyze.ts'
import { Script } from '../../../../test/support/script.ts'

test.each([
  ['the uneven gaps of a busy machine are no back-off', [0, 110, 170], 1],
  ['short gaps that double are one', [0, 100, 210], 0],
  ['and so are long ones that grow by half', [0, 500, 750], 0],
])('%s', async (_, gapsMs, loops) => {
  const script = gapsMs.reduce((run, gap) => run.wait(gap).call('search', { id: 7 }, 'No results.'), new Script())
  expect((await analyzeSpans(script.end(), { only: ['loop'], models: noModels })).alarms).toHaveLength(loops)
})
