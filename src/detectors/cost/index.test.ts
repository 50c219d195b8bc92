import { describe, expect, test } from 'vitest'
import { analyzeSpans } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'

const check = (spans, cost = {}) => analyzeSpans(spans, { only: ['cost'], settings: { detectors: { cost } } })
const stating = (usd: number) => ({ 'spanwatch.budget_usd': usd })

/** Each call costs $0.10. */
function spend(script: Script, calls: number): Script {
  for (let call = 0; call < calls; call++) script.say('Working.', { usage: [20_000, 5000] })
  return script
}

describe('budget', () => {
  test('one that arrives with the root is reported at the call that crossed it', async () => {
    const spans = spend(new Script({ agentAttributes: stating(0.25) }), 4).end()
    expect((await check(spans)).findings).toMatchObject([
      {
        kind: 'budget',
        severity: 'warning',
        span_id: spans[2].spanId,
        last_span_id: spans[3].spanId,
        wasted_usd: 0.15,
      },
    ])
  })

  test('one on the resource does not wait for the root, and twice over is critical', async () => {
    const { spans } = spend(new Script({ resource: stating(0.15) }), 3)
    expect((await check(spans)).findings).toMatchObject([{ severity: 'critical', span_id: spans[1].spanId }])
  })

  test('spending just the budget is within it', async () => {
    expect((await check(spend(new Script(), 3).end(), { trace_budget_usd: 0.3 })).findings).toEqual([])
  })

  test("the run's own budget replaces the setting", async () => {
    const spans = spend(new Script({ agentAttributes: stating(1) }), 3).end()
    expect((await check(spans, { trace_budget_usd: 0.1 })).findings).toEqual([])
  })

  test('a conversation adds up its traces, and a trace does not', async () => {
    const conversation = (options = {}) =>
      spend(spend(new Script({ conversation: 'c', ...options }), 2).nextTrace(), 2).end()
    const over = [{ evidence: { per: 'conversation', spent_usd: 0.4 } }]
    expect((await check(conversation(), { conversation_budget_usd: 0.35 })).findings).toMatchObject(over)
    expect((await check(conversation({ resource: stating(0.15) }))).findings).toMatchObject(over)
    expect((await check(conversation(), { trace_budget_usd: 0.35 })).findings).toEqual([])
    const perTrace = await check(conversation({ resource: stating(0.35) }), { budget_attribute_per: 'trace' })
    expect(perTrace.findings).toEqual([])
  })

  test('calls with no usage are counted, and not again when their agent reports it', async () => {
    const run = (agentAttributes = {}) => new Script({ agentAttributes }).user(' word'.repeat(4000)).say('Yes.').end()
    expect((await check(run(), { trace_budget_usd: 0.009 })).findings).toMatchObject([
      { evidence: { estimated: true } },
    ])
    const reported = run({ 'gen_ai.request.model': 'gpt-4o', 'gen_ai.usage.input_tokens': 4100 })
    expect((await check(reported, { trace_budget_usd: 0.015 })).findings).toEqual([])
  })

  test.each([
    ['only input tokens', [1000, undefined]],
    ['no output tokens', [1000, 0]],
    ['only output tokens', [undefined, 16_000]],
    ['zero and zero', [0, 0]],
  ])('a call that reports %s has the rest counted, and its trace has no known cost', async (_, usage) => {
    const spans = new Script().user(' word'.repeat(1000)).say(' word'.repeat(16_000), { usage }).end()
    const { findings, trace } = await check(spans, { trace_budget_usd: 0.1 })
    expect(findings).toMatchObject([{ evidence: { estimated: true, spent_usd: expect.closeTo(0.1625, 3) } }])
    expect(trace.cost_usd).toBeNull()
  })

  test('zeros on the calls do not hide the usage that their agent reports', async () => {
    const usage = { 'gen_ai.usage.input_tokens': 100_000, 'gen_ai.usage.output_tokens': 10 }
    const agentAttributes = { 'gen_ai.request.model': 'gpt-4o', ...usage }
    const spans = new Script({ agentAttributes, content: false }).say('Yes.', { usage: [0, 0] }).end()
    expect((await check(spans, { trace_budget_usd: 0.2 })).findings).toHaveLength(1)
  })

  test.each([
    ['$0.01', [0.01]],
    [' 0.01 USD', [0.01]],
    ['US$ .05', [0.05]],
    ['$1,000', []],
    ['0,010', []],
  ])('one written as "%s"', async (text, budgets) => {
    const { findings } = await check(spend(new Script({ resource: stating(text) }), 1).end())
    expect(findings.map(({ evidence }) => evidence.budget_usd)).toEqual(budgets)
  })

  test('an unknown price is not checked, and names the setting', async () => {
    const { trace } = await check(spend(new Script({ model: 'in-house' }), 1).end(), { trace_budget_usd: 1 })
    expect(trace.checks.cost).toBe('no_data')
    expect(trace.check_notes.cost).toContain('catalog.models."in-house"')
  })
})

test.each([
  ['three doublings', [5000, 10_000, 20_000, 40_000], [3]],
  ['doubling that goes on', [5000, 10_000, 20_000, 40_000, 80_000], [4]],
  ['two doublings', [9000, 10_000, 20_000, 40_000], []],
  ['doubling of small change', [100, 200, 400, 800], []],
])('growth: %s', async (_, inputs, counts) => {
  const script = new Script()
  for (const input of inputs) script.call('read', { input }, 'text', { usage: [input, input / 100] })
  expect((await check(script.end())).alarms.map(({ count }) => count)).toEqual(counts)
})

describe('oversized_model', () => {
  const label = (model: string, usage = [40, 1]) => new Script({ model, usage }).user('Bug or billing?').say('bug')

  test('names a cheaper model of the same family, and the saving', async () => {
    expect((await check(label('claude-opus-4-1').end())).findings).toMatchObject([
      { severity: 'info', evidence: { cheaper_model: 'claude-haiku-4-5', saving_usd: 0.00063 } },
    ])
  })

  test('over 100,000 tokens for a short answer, with a model that can hold them', async () => {
    expect((await check(label('claude-sonnet-4-6', [300_000, 5]).end())).findings).toMatchObject([
      { kind: 'oversized_model', evidence: { cheaper_model: 'gpt-4.1-mini' } },
    ])
  })

  test('is quiet on a cheap model, a long answer and work with tools', async () => {
    const scripts = [label('gpt-4o-mini'), label('o1', [40, 900]), label('o1').call('search', {}, 'found')]
    for (const script of scripts) expect((await check(script.end())).findings).toEqual([])
  })
})
