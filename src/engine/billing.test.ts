import { expect, test } from 'vitest'
import { analyzeSpans, noModels } from '../../test/support/analyze.ts'
import { repeated } from '../../test/support/loops.ts'
import { loopingRun } from '../../test/support/runs.ts'

// Each model call costs $0.01, for 3,700 tokens.
const usage = [3600, 100]

async function wasteIn(script, settings?) {
  const { findings } = await analyzeSpans(script.end(), { models: noModels, settings })
  return findings
    .filter(({ wasted_usd }) => wasted_usd !== null)
    .map(({ detector, wasted_usd }) => [detector, wasted_usd])
}

test('two detectors that see one loop bill its calls once', async () => {
  const script = repeated(7, (s) => s.say('I will look into the order again right away.'), { usage })
  const waste = await wasteIn(script)
  expect(waste.map(([detector]) => detector).sort()).toEqual(['doom_loop', 'loop'])
  const total = waste.reduce((sum, [, usd]) => sum + usd, 0)
  expect(total).toBeGreaterThanOrEqual(0.06)
  expect(total).toBeLessThan(0.07)
})

test('a budget is billed only for the overrun that a loop does not explain', async () => {
  const script = loopingRun(4, { resource: { 'spanwatch.budget_usd': 0.035 } }).say('I give up.')
  expect(await wasteIn(script)).toEqual([
    ['loop', 0.03],
    ['cost', 0.01],
  ])
})

test('loops of two agents are each billed in full', async () => {
  const spin = (agent) => [1, 2, 3].map(() => agent.call('search', { id: 7 }, 'none'))
  const script = repeated(1, (s) => s.agent('first', spin).agent('second', spin), { usage })
  expect(await wasteIn(script)).toEqual([
    ['loop', 0.02],
    ['loop', 0.02],
  ])
})
