import { expect, test } from 'vitest'
import { analyzeSpans } from '../../../test/support/analyze.ts'
import { Script } from '../../../test/support/script.ts'

const check = (script: Script, settings = {}) => analyzeSpans(script.end(), { only: ['context_overflow'], settings })

function withInputs(inputs: number[], options = {}): Script {
  const script = new Script(options).user('Go on.')
  for (const input of inputs) script.say('Done.', { usage: [input, 0] })
  return script
}

test.each([
  ['under 70%', [89_599], []],
  ['at 70%', [89_600], ['warning']],
  ['at 85%', [108_800], ['critical']],
  ['at 95%', [121_600], ['overflow']],
  ['steady growth', [20_000, 45_000, 70_000], ['predicted']],
  ['slow growth', [70_000, 75_000, 80_000, 85_000], []],
  ['one large document', [4000, 5000, 6000, 80_000], []],
  ['growth that was compacted', [10_000, 40_000, 5000, 60_000], []],
])('%s', async (_, inputs, kinds) => {
  expect((await check(withInputs(inputs))).findings.map(({ kind }) => kind)).toEqual(kinds)
})

test('a window that fills and refills is one finding, at its worst, from its first sign', async () => {
  const script = withInputs([20_000, 45_000, 70_000, 95_000, 115_000, 10_000, 92_000])
  expect((await check(script)).findings).toMatchObject([
    { kind: 'critical', severity: 'critical', count: 4, span_id: script.spans[2].spanId, evidence: { turns_left: 1 } },
  ])
})

test('with no usage it counts, and says where the tokens went', async () => {
  const script = new Script({ model: 'gpt-4', system: 'Be brief.' }).user('Read it.')
  const { findings } = await check(script.call('read', {}, ' word'.repeat(6000)).say('Read.'))
  expect(findings).toMatchObject([
    { kind: 'warning', evidence: { token_source: 'counted', breakdown: { system_prompt: 3, tool_results: 6000 } } },
  ])
})

test("another vendor's count is an estimate, and a window can be set", async () => {
  const script = () => new Script({ model: 'in-house' }).user(' word'.repeat(750)).say('Yes.')
  const { trace } = await check(script())
  expect(trace.checks.context_overflow).toBe('no_data')
  expect(trace.check_notes.context_overflow).toContain('catalog.models."in-house".context_window')
  const { findings } = await check(script(), { catalog: { models: { 'in-house': { context_window: 1000 } } } })
  expect(findings).toMatchObject([{ kind: 'warning', evidence: { token_source: 'estimated' } }])
})

test('the system prompt and the tools together are overhead', async () => {
  const tools = JSON.stringify([{ type: 'function', name: 'search', description: ' word'.repeat(1800) }])
  const script = new Script({ model: 'gpt-4', system: ' rule'.repeat(1800) }).user('Hello')
  for (const _ of [1, 2]) script.say('Hi.', { attributes: { 'gen_ai.tool.definitions': tools } })
  expect((await check(script)).findings).toMatchObject([{ kind: 'overhead', count: 2 }])
})

test.each([
  ["This model's maximum context length is 8192 tokens.", true],
  ['prompt is too long: 210000 tokens > 200000 maximum', true],
  ['The input token count (1200000) exceeds the maximum number of tokens allowed', true],
  ['ValidationException: Input is too long for requested model.', true],
  ['litellm.ContextWindowExceededError', true],
  ['Too many tokens, please wait before trying again.', false],
  ['Rate limit: input tokens exceed your quota per minute', false],
  ['400: the input has 140211 tokens, over the maximum allowed input length (131072)', true],
  ['Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096', true],
  ['The decoder prompt (length 5000 tokens) is longer than the model can take', true],
  ['max_tokens is too large for this prompt. This model supports at most 4096 completion tokens', false],
  ['Prompt tokens limit exceeded: buy more credits', false],
  ['Input image is too large', false],
  ['context deadline exceeded', false],
])('the error "%s"', async (error, isOverflow) => {
  const { findings } = await check(new Script({ model: 'in-house' }).user('Hello').say(undefined, { error }))
  expect(findings.map(({ kind }) => kind)).toEqual(isOverflow ? ['overflow'] : [])
})

test('a call that succeeds far beyond the window disproves the window', async () => {
  const { findings, trace } = await check(withInputs([7000, 30_000], { model: 'gpt-4' }))
  expect(findings).toEqual([])
  expect(trace.check_notes.context_overflow).toContain('more than its listed context window')
})

test("the limit is the model's input limit, and a window that the sender reports wins", async () => {
  expect((await check(withInputs([240_000], { model: 'gpt-5' }))).findings).toMatchObject([
    { kind: 'critical', evidence: { context_window: 272_000 } },
  ])
  const within = (window) =>
    new Script().say('Done.', { usage: [125_000, 0], attributes: { 'spanwatch.context_window': window } })
  expect((await check(within(1_000_000))).findings).toEqual([])
  expect((await check(within(160_000))).findings).toMatchObject([{ kind: 'warning' }])
})

test('usage that adds up a whole loop is no context size', async () => {
  const sum = {
    'gen_ai.operation.name': 'chat',
    'gen_ai.request.model': 'gpt-4o',
    'gen_ai.usage.input_tokens': 125_000,
  }
  const loop = (more) => new Script().within('chat', { ...sum, ...more }, (s) => s.tool('read', {}, '1'))
  const { findings, trace } = await check(loop({}))
  expect(findings).toEqual([])
  expect(trace.check_notes.context_overflow).toContain('adds up several')
  expect((await check(loop({ 'gen_ai.response.finish_reason': 'tool_calls' }))).findings).toHaveLength(1)
})

test.each([
  ['stays at the limit', [2048, 2048, 2048], {}, ['overflow']],
  ['stays just under it', [4000, 3900, 4050], {}, ['overflow']],
  ['grows with the text', [2100, 4200, 6300], {}, []],
  ['leaves cached tokens out', [2030, 2010, 2020], {}, []],
  ['is next to nothing', [3, 3, 3], {}, []],
  ['is flat because the history is compacted', [2048, 2048, 2048], { 'gen_ai.conversation.compacted': true }, []],
])('the text grows, and the count %s', async (_, counts, attributes, kinds) => {
  const script = new Script({ model: 'in-house' }).user(' word'.repeat(counts[0] > 3000 ? 2000 : 1))
  for (const count of counts) script.user(' word'.repeat(2000)).say('Yes.', { usage: [count, 1], attributes })
  expect((await check(script)).findings.map(({ kind }) => kind)).toEqual(kinds)
})
