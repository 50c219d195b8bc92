import { expect, test } from 'vitest'
import { analyzeSpans } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'

const check = (spans, runaway = {}) => analyzeSpans(spans, { only: ['runaway'], settings: { detectors: { runaway } } })

function steps(count: number, script = new Script({ content: false, usage: [100, 10] })): Script {
  for (let step = 0; step < count; step++) script.call('work', {}, 'ok')
  return script
}

test('500 steps are allowed, and the next is reported at once with no content', async () => {
  expect((await check(steps(500).end())).findings).toEqual([])
  const { spans } = steps(503)
  expect((await check(spans)).findings).toMatchObject([
    { kind: 'step_limit', severity: 'warning', span_id: spans[1000].spanId, count: 3, wasted_tokens: 330 },
  ])
})

test('the agents of a trace add up, and twice the limit is critical', async () => {
  const script = new Script({ content: false })
  for (let turn = 0; turn < 7; turn++) script.agent(`worker ${turn}`, (worker) => steps(3, worker))
  expect((await check(script.end(), { max_steps: 10 })).findings).toMatchObject([
    { severity: 'critical', evidence: { steps: 21 } },
  ])
})

test('tool calls with no model are steps', async () => {
  const script = new Script()
  for (let step = 0; step < 11; step++) script.tool('work', {}, 'ok')
  expect((await check(script.end(), { max_steps: 10 })).findings).toHaveLength(1)
})

test('the turns of a conversation do not add up', async () => {
  const script = steps(8, steps(8, new Script({ conversation: 'c' })).nextTrace())
  expect((await check(script.end(), { max_steps: 10 })).findings).toEqual([])
})
