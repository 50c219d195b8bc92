import { expect, test } from 'vitest'
import { analyzeSpans, noModels } from '../../../test/support/analyze.ts'
import { repeated } from '../../../test/support/loops.ts'
import { Script } from '../../../test/support/script.ts'
import { KEYS, TELLTALE } from '../../../test/support/secrets.ts'

async function findingOf(detector, script, settings?) {
  const { findings } = await analyzeSpans(script.end(), { only: [detector], models: noModels, settings })
  return findings[0]
}
const ask = (options?) => new Script(options).user('Go.')
const withState = (script, node, state) => script.span(node, { 'spanwatch.state': JSON.stringify(state) })
const offering = (...names) => ({
  attributes: { 'gen_ai.tool.definitions': JSON.stringify(names.map((name) => ({ name }))) },
})

test.each([
  [
    'loop',
    repeated(4, (s) => s.call('get_order', { id: 'A-7' }, 'Shipped.')),
    '`get_order` gives the same for id="A-7"',
  ],
  [
    'loop',
    repeated(4, (s, n) => s.call('pay', { to: 'bo', tries: n }, undefined, { error: 'HTTP 502 Bad Gateway' })),
    '`pay` fails with 502, whatever `tries` is',
  ],
  [
    'loop',
    repeated(6, (s, n) => s.call('set_version', { to: n % 2 }, `Now ${n % 2}.`)),
    '`to` of `set_version` goes back',
  ],
  [
    'context_overflow',
    ask()
      .call('read_log', {}, 'A line of the log. '.repeat(200))
      .say('Read.', { usage: [120_000, 10] }),
    'is the results of `read_log`',
  ],
  [
    'cost',
    ask({ resource: { 'spanwatch.budget_usd': 0.1 } }).say('Hi.', { usage: [100_000, 100] }),
    '`gpt-4o` cost $0.25',
  ],
  [
    'stagnation',
    repeated(5, (s, n) => s.call('edit', { n }, 'ok', { toolAttributes: { 'spanwatch.drift_score': 0.7 } })),
    'Calls to `edit`',
  ],
  [
    'convergence',
    [0.5, 0.7, 0.9, 1.2, 1.5, 1.9].reduce((s, loss) => s.span('epoch', { 'spanwatch.metric.loss': loss }), ask()),
    '`loss` its best value, 0.5',
  ],
  ['retrieval_quality', ask().retrieve('fees', []), '`retrieval docs`'],
  [
    'state_corruption',
    withState(withState(ask(), 'load', { total: 5 }), 'price', { total: 'five' }),
    '`total` against a schema before `price`',
  ],
  [
    'tool_use',
    ask({ system: 'Be brief.\nUse get_price for prices.' }).call(
      'get_price',
      {},
      'Error: unknown tool get_price',
      offering('get_stock'),
    ),
    'Line 2 of the system prompt names `get_price`',
  ],
  ['tool_use', ask().call('getStock', {}, 'Error: unknown tool getStock', offering('get_stock')), 'meant `get_stock`'],
  ['data_leak', ask().call('read_env', {}, `KEY=${KEYS.github}`).say(KEYS.github), 'the results of `read_env`'],
])('the advice of %s names the thing (%#)', async (detector, script, words) => {
  expect((await findingOf(detector, script)).advice).toContain(words)
})

test('runaway names the commonest tool', async () => {
  const script = repeated(5, (s, n) => s.call(n ? 'fetch' : 'plan', { n }, 'ok'))
  const { advice } = await findingOf('runaway', script, { detectors: { runaway: { max_steps: 3 } } })
  expect(advice).toContain('`fetch` was called 4 times')
})

test.each([
  [{ password: 'Qx7Zk2Vw' }, 'Denied.'],
  [{ note: `${'A long remark first. '.repeat(2)}${KEYS.github}` }, 'Denied.'],
  [{ user: 'ada' }, `Error: the key ${KEYS.anthropic} is not valid`],
])('a secret that advice would quote is masked: %j', async (args, result) => {
  const finding = await findingOf(
    'loop',
    repeated(4, (s) => s.call('login', args, result)),
  )
  expect(finding.advice).toContain('[secret]')
  expect(JSON.stringify(finding)).not.toMatch(TELLTALE)
})
