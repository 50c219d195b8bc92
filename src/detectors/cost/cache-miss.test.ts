import { expect, test } from 'vitest'
import { analyzeSpans, noModels } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'

const RULES = 'Be brief, and never guess a price.\n'.repeat(20)

/** Five calls of 20,000 tokens. Each option may be a function of the call's number. */
function run({ model = 'claude-sonnet-4-5', ...options }) {
  const script = new Script({ model, provider: model.startsWith('claude') ? 'anthropic' : 'openai' })
  for (let n = 0; n < 5; n++) {
    const given = { system: `${RULES}It is 10:0${n}.`, tokens: 20_000, read: 0, gapMs: 0, ...options }
    const { system, tokens, read, write, gapMs, tools } = Object.fromEntries(
      Object.entries(given).map(([key, value]) => [key, typeof value === 'function' ? value(n) : value]),
    )
    const attributes = {
      'gen_ai.system_instructions': system,
      'gen_ai.tool.definitions': tools && JSON.stringify(tools),
      'gen_ai.usage.cache_read.input_tokens': read,
      'gen_ai.usage.cache_write.input_tokens': write,
    }
    script
      .user(`Question ${n}`)
      .wait(gapMs)
      .say('Yes.', { usage: [tokens, 5], attributes })
  }
  return script.end()
}
const missesIn = async (options) =>
  (await analyzeSpans(run(options), { only: ['cost'], models: noModels })).findings.filter(
    ({ kind }) => kind === 'cache_miss',
  )

test('names the line that changes, and the money lost', async () => {
  const [finding] = await missesIn({ write: 20_000 })
  expect(finding).toMatchObject({ severity: 'warning', count: 4, evidence: { type: 'changed_fields' } })
  expect(finding.message).toContain('line 21 of the system prompt: "It is 10:03." became "It is 10:04."')
  // Written at $3.75 for a million, where reading costs $0.30.
  expect(finding.wasted_usd).toBeCloseTo((4 * 20_000 * 3.45) / 1e6, 3)
})

test('tools in another order', async () => {
  const tools = (n) => [{ name: 'search' }, { name: 'fetch' }].toSorted(() => (n % 2 ? 1 : -1))
  const [finding] = await missesIn({ system: RULES, tools })
  expect([finding.evidence.fields[0].field, finding.advice]).toEqual([
    'the tool definitions',
    expect.stringContaining('same order'),
  ])
})

test('a steady prompt for which caching is not turned on', async () => {
  expect(await missesIn({ system: RULES })).toMatchObject([{ advice: expect.stringContaining('Turn on') }])
})

test.each([
  ['the cache is read', { read: (n) => (n > 0 ? 19_000 : 0) }],
  ['cached usage is not reported', { read: undefined }],
  ['the model has no cache', { model: 'gpt-4-turbo' }],
  ['the prompt is short', { tokens: 900 }],
  ['the cache has expired', { gapMs: 400_000 }],
  ['it misses now and then', { read: (n) => (n % 2 ? 19_000 : 0) }],
  ['each call has another document', { system: (n) => `Page ${n} of another book. `.repeat(2500) }],
])('none where %s', async (_, options) => expect(await missesIn(options)).toEqual([]))
