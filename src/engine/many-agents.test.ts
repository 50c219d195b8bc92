import { expect, test } from 'vitest'
import { z } from 'zod'
import { noModels, setupFor } from '../../test/support/analyze.ts'
import { feed } from '../../test/support/feed.ts'
import { Script } from '../../test/support/script.ts'

const TOOL = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'task' }

/** Each sub-agent runs in a tool call, which ends `laterNs` after it. The last records no content. */
function team(size, laterNs) {
  const script = new Script().user('Go.').say('Starting.')
  for (let n = 1; n <= size; n++) {
    const work = (s) =>
      n < size ? s.user(`Item ${n}?`).say('In stock.') : s.span('chat', { 'gen_ai.operation.name': 'chat' })
    script.within('task', TOOL, (s) => s.agent('worker', work))
    script.spans.at(-1).endNs = script.spans.at(-2).endNs + laterNs
  }
  return script.end()
}

const setupWith = (scope, start) => {
  const checks = [{ scope, tier: 'text', start }]
  const detector = { name: 'mine', description: '', needs: '', kinds: {}, options: z.strictObject({}), checks }
  return setupFor({ detectors: [detector], only: ['mine'], models: noModels })
}

test.each([200_000n, 0n, -700_000n])('a tool that ends %i ns after its sub-agent changes no past', async (laterNs) => {
  const spans = team(20, laterNs)
  const seen = []
  const setup = setupWith('run', () => ({ onOperation: ({ spanId }) => void seen.push(spanId) }))
  await feed(
    spans.map((span) => [span]),
    setup,
  )
  expect(seen).toEqual(spans.map(({ spanId }) => spanId))
})

test('the summary of a trace with many agents follows each of them', async () => {
  const spans = team(100, 0n)
  const setup = setupWith('agent', (context) => ({
    onStep: ({ model }) => (model && !model.output ? context.skipped('No content.') : context.checked()),
  }))
  const statusAfter = async (sent) => {
    const { summaries } = await feed(
      sent.map((span) => [span]),
      setup,
    )
    return [...summaries.values()][0].checks.mine
  }
  expect([await statusAfter(spans.slice(0, -4)), await statusAfter(spans)]).toEqual(['checked', 'partial'])
})
