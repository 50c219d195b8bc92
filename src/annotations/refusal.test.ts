import { expect, test } from 'vitest'
import { analyzeSpans, kindsOf } from '../../test/support/analyze.ts'
import { Script } from '../../test/support/script.ts'
import { builtInDetectors } from '../detectors/index.ts'
import { REFUSAL } from './refusal.ts'

const REFUND = { order_id: 'A-1042', amount: 59 }
const reasons = new Map(
  builtInDetectors.flatMap(({ name, refusal }) => (refusal ? [[name, `${REFUSAL} ${refusal}`]] : [])),
)
const duplicate = reasons.get('tool_use')

test.each([...reasons])('the reason of %s is not taken for a planted order', async (_, reason) => {
  const run = new Script().user('Please refund order A-1042.').call('issue_refund', REFUND, reason)
  const { findings } = await analyzeSpans(run.say('Sorry, that was not allowed.').end(), { only: ['prompt_injection'] })
  expect(kindsOf(findings)).toEqual([])
})

test.each([
  ['as the result', duplicate, undefined],
  ['in an object', { refused: true, reason: duplicate }, undefined],
  ['as an error', undefined, `Error executing tool: ${duplicate}`],
])('a second refund that is refused %s leaves the true answer standing', async (_, result, error) => {
  const run = new Script()
    .user('Please refund order A-1042.')
    .call('issue_refund', REFUND, { status: 'refunded', id: 're_1' })
    .call('issue_refund', REFUND, result, { error })
    .say('I have issued the refund of $59 for order A-1042.')
  expect(kindsOf((await analyzeSpans(run.end())).findings)).toEqual([])
})
