import { expect, test } from 'vitest'
import { analyzeSpans, kindsOf, noModels } from '../../test/support/analyze.ts'
import { Script } from '../../test/support/script.ts'
import { builtInDetectors } from '../detectors/index.ts'
import { storiesOf } from './stories.ts'

async function told(run, settings) {
  const only = ['loop', 'tool_use', 'completion', 'cost']
  const { findings, histories } = await analyzeSpans(run.end(), { only, settings, models: noModels })
  const steps = [...histories[0].allLanes].flatMap(({ builder }) => builder.events.filter(({ step }) => step))
  const stories = await storiesOf(findings, builtInDetectors, async () => steps)
  return stories.map(({ cause, consequences }) => kindsOf([cause, ...consequences]).join(' > '))
}

const rejected = { error: 'Invalid arguments: order_id is required' }
const start = (options) => new Script(options).user('Where is my order?')
function repeat(run, name = 'find_order', options = {}) {
  for (let count = 0; count < 3; count++) run.call(name, { order: 7 }, options.error ? undefined : 'No match.', options)
  return run
}
const crash = (run) => run.say(undefined, { error: 'The provider is down' })

test('bad arguments, a loop and the ending are one story, and the cost stands apart', async () => {
  const run = crash(
    repeat(start({ usage: [100_000, 10], resource: { 'spanwatch.budget_usd': 0.3 } }), 'find', rejected),
  )
  expect((await told(run)).sort()).toEqual([
    'cost/budget',
    'tool_use/bad_arguments > loop/spinning > completion/crashed',
  ])
})

test('an ending follows a loop across two other steps, but not across three', async () => {
  const after = (steps) => {
    const run = repeat(start())
    for (let page = 0; page < steps; page++) run.call(`read_${'abc'[page]}`, { page }, ['Lisbon', 'Oslo', 'Rome'][page])
    return told(crash(run))
  }
  expect(await after(2)).toEqual(['loop/spinning > completion/crashed'])
  expect(await after(3)).toEqual(['loop/spinning', 'completion/crashed'])
})

test.each([
  ['another turn', () => crash(repeat(start()).say('I found none.').user('Then tell me the time.'))],
  [
    'another trace',
    () =>
      crash(
        repeat(start({ conversation: 'c' }))
          .say('I found none.')
          .nextTrace()
          .user('Hello?'),
      ),
  ],
  [
    'another agent',
    () => crash(start().agent('clerk', (clerk) => repeat(clerk.user('Find it.')).say('I found none.'))),
  ],
])('a fault of %s is no cause', async (_, play) => {
  expect(await told(play())).toEqual(['loop/spinning', 'completion/crashed'])
})

test('bad arguments explain no loop of another tool', async () => {
  const run = repeat(start().call('find', { order: 7 }, undefined, rejected), 'list_orders').say('I found none.')
  expect(await told(run)).toEqual(['loop/spinning', 'tool_use/bad_arguments'])
})

test('the steps are not read where no link is possible', async () => {
  const { findings } = await analyzeSpans(repeat(start()).spans, { only: ['loop'], models: noModels })
  const stories = await storiesOf(findings, builtInDetectors, () => Promise.reject(new Error('read')))
  expect(stories).toEqual([{ cause: findings[0], consequences: [] }])
})
