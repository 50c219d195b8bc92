import { describe, expect, test } from 'vitest'
import { analyzeSpans, noModels } from '../../test/support/analyze.ts'
import { loopingRun } from '../../test/support/runs.ts'
import { attributes, makeSpan, Script } from '../../test/support/script.ts'
import { createMapper, mappingSchema } from '../dialects/index.ts'
import { createCatalog } from '../models/catalog.ts'
import { TraceHistory } from './trace-history.ts'

const MS = 1_000_000n
const chat = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'gpt-4o' }
const usage = (tokens) => ({ 'gen_ai.usage.input_tokens': tokens, 'gen_ai.usage.output_tokens': 0 })

async function read(spans) {
  const { trace, traces, histories } = await analyzeSpans(spans, { only: [], models: noModels })
  const lanes = [...new Set(traces.flatMap(({ trace_id }) => [...histories[0].lanesOf(trace_id)]))]
  const steps = lanes
    .map((lane) => lane.builder.events.flatMap((event) => event.step ?? []))
    .filter((own) => own.length > 0)
  return { trace, steps }
}

const outline = (steps) =>
  steps.map(({ text, calls }) => text ?? calls.map((call) => `${call.name}=${call.result}`).join())

describe('steps', () => {
  const play = (options) => new Script(options).user('Go.').call('a', {}, '1').call('b', {}, '2').say('Done.')

  test.each([{}, { toolSpans: false }, { resend: false }])(
    'join a model call with its results: %o',
    async (options) => {
      const { steps, trace } = await read(play(options).end())
      expect(steps.map(outline)).toEqual([['a=1', 'b=2', 'Done.']])
      expect(steps[0].map((step) => step.userInput)).toEqual(['Go.', undefined, undefined])
      expect(trace).toMatchObject({ llm_calls: 3, tool_calls: 2, ended: true })
    },
  )

  test('do not wait for the root', async () => {
    const { steps, trace } = await read(play().spans)
    expect(steps.map(outline)).toEqual([['a=1', 'b=2', 'Done.']])
    expect(trace).toMatchObject({ ended: false, name: null, agent: null })
  })

  test('leave unknown what was not captured', async () => {
    const { steps } = await read(play({ content: false }).end())
    expect(steps[0].map(({ calls }) => calls.map(({ name, result }) => [name, result]))).toEqual([
      [['a', undefined]],
      [['b', undefined]],
      [],
    ])
  })

  test('mark a call that was asked for and never ran', async () => {
    const { steps, trace } = await read(
      new Script()
        .calls([
          { name: 'a', args: {}, result: '1' },
          { name: 'b', args: {}, ran: false },
        ])
        .end(),
    )
    expect(steps[0][0].calls.map(({ ran }) => ran)).toEqual([true, false])
    expect(trace.tool_calls).toBe(1)
  })

  test('keep a tool that ended before its streaming model call in that step', async () => {
    const [model, tool, ...rest] = new Script().call('a', {}, '1').end()
    const { steps } = await read([model, { ...tool, startNs: model.startNs + MS, endNs: model.endNs - MS }, ...rest])
    expect(steps.map(outline)).toEqual([['a=1']])
  })

  test.each([{}, { toolSpans: false }])('keep their order within one tick of the clock: %o', async (options) => {
    const spans = play(options).end()
    const squeezed = spans.map((span, index) => ({ ...span, startNs: MS, endNs: 2n * MS - BigInt(1000 * (index + 1)) }))
    expect((await read(squeezed)).steps.map(outline)).toEqual([['a=1', 'b=2', 'Done.']])
  })

  test('know a user who says the same thing twice', async () => {
    const { steps } = await read(new Script().user('Yes.').say('Sure?').user('Yes.').say('Done.').end())
    expect(steps[0].map((step) => step.userInput)).toEqual(['Yes.', 'Yes.'])
  })

  test("take the results of a provider's own tools from the call's output", async () => {
    const parts = [
      { type: 'server_tool_call', id: 's', name: 'web_search', server_tool_call: { query: 'x' } },
      { type: 'server_tool_call_response', id: 's', server_tool_call_response: 'Found.' },
    ]
    const script = new Script().span('chat', {
      ...chat,
      'gen_ai.output.messages': JSON.stringify([{ role: 'assistant', parts }]),
    })
    expect((await read(script.spans)).steps.map(outline)).toEqual([['web_search=Found.']])
  })

  test('measure pauses, but not the time that the model took', async () => {
    const { steps } = await read(new Script().call('a', {}, '1').wait(60_000).call('a', {}, '2').end())
    expect(steps[0].map((step) => Math.round(step.idleMs / 1000))).toEqual([0, 60])
  })
})

describe('histories', () => {
  test('run through the spans that a framework puts between an agent and its calls', async () => {
    const script = new Script()
      .within('node', {}, (s) => s.call('a', {}, '1'))
      .within('node', {}, (s) => s.say('Done.'))
    expect((await read(script.spans)).steps.map(outline)).toEqual([['a=1', 'Done.']])
  })

  test('are apart for each agent', async () => {
    const script = new Script()
      .say('Outer.')
      .agent('helper', (s) => s.say('Inner.'))
      .say('Outer again.')
    expect((await read(script.end())).steps.map(outline).sort()).toEqual([['Inner.'], ['Outer.', 'Outer again.']])
  })

  test("leave out a guardrail's calls", async () => {
    const script = new Script()
      .say('One.')
      .within('check', { 'openinference.span.kind': 'GUARDRAIL' }, (s) => s.say('Safe.'))
      .say('Two.')
    expect((await read(script.end())).steps.map(outline).sort()).toEqual([['One.', 'Two.'], ['Safe.']])
  })

  test('go on across the traces of a conversation', async () => {
    const spans = new Script({ conversation: 'c' }).say('One.').nextTrace().say('Two.').end()
    expect((await read(spans)).steps.map(outline)).toEqual([['One.', 'Two.']])
  })

  test('join model calls that are each a trace of their own, by the history that they share', async () => {
    const loneCalls = (seed) =>
      loopingRun(3, { seed, toolSpans: false })
        .say('I give up.')
        .spans.map((span) => ({ ...span, parentSpanId: '', traceId: span.spanId.repeat(2) }))
    const { alarms, traces } = await analyzeSpans([...loneCalls('one'), ...loneCalls('two')], {
      only: ['loop'],
      models: noModels,
    })
    expect(alarms).toMatchObject([
      { kind: 'spinning', count: 3 },
      { kind: 'spinning', count: 3 },
    ])
    expect(new Set(traces.map(({ conversation_id }) => conversation_id)).size).toBe(2)
  })

  test('stay apart for workers of one name in a conversation', async () => {
    const script = new Script({ conversation: 'c' })
      .agent('worker', (s) => s.say('One.'))
      .agent('worker', (s) => s.say('Two.'))
    expect((await read(script.end())).steps).toHaveLength(2)
  })

  test('survive a parent cycle and a very long chain', async () => {
    const id = (n) => n.toString(16).padStart(16, '0')
    const link = (n, parent) =>
      makeSpan({ spanId: id(n), parentSpanId: id(parent), attributes: attributes(n === 1 ? chat : {}) })
    expect((await read([link(1, 2), link(2, 1), link(3, 3)])).trace).toMatchObject({ spans: 3, llm_calls: 1 })
    expect((await read(Array.from({ length: 5000 }, (_, n) => link(n + 1, n + 2)))).trace.spans).toBe(5000)
  })
})

describe('totals', () => {
  test('count usage that ancestors repeat once', async () => {
    const script = new Script({ agentAttributes: usage(300) })
    script.within('chain', {}, (s) => s.say('One.', { usage: [100, 5] }).say('Two.', { usage: [200, 5] }))
    expect((await read(script.end())).trace).toMatchObject({ input_tokens: 300, cost_usd: 0.00085 })
  })

  test("take an agent's usage where its calls report none", async () => {
    const spans = new Script({ agentAttributes: { ...usage(1000), 'gen_ai.request.model': 'gpt-4o' } })
      .say('One.')
      .end()
    expect((await read(spans)).trace).toMatchObject({ input_tokens: 1000, cost_usd: 0.0025 })
  })

  test('count a call that two instrumentations wrap once, with the content of either', async () => {
    const said = JSON.stringify([{ role: 'assistant', parts: [{ type: 'text', content: 'Hello.' }] }])
    const script = new Script().within('outer', { ...chat, ...usage(50), 'gen_ai.output.messages': said }, (s) =>
      s.span('inner', { ...chat, ...usage(50) }),
    )
    const { trace, steps } = await read(script.end())
    expect(trace).toMatchObject({ llm_calls: 1, input_tokens: 50 })
    expect(steps.map(outline)).toEqual([['Hello.']])
  })

  test('count a call that was exported under two ids once', async () => {
    const spans = new Script({ usage: [70, 5] }).user('Go.').call('a', {}, '1').end()
    const copies = spans.slice(0, 2).map((span, n) => ({ ...span, spanId: `${n + 1}`.repeat(16) }))
    expect((await read([...spans, ...copies])).trace).toMatchObject({
      spans: 5,
      llm_calls: 1,
      tool_calls: 1,
      input_tokens: 70,
    })
  })

  test('count a response that a proxy logs under two ids once', async () => {
    const [call] = new Script({ usage: [70, 5] }).user('Go.').say('Done.').spans
    const copies = ['1', '2'].map((id) => ({
      ...call,
      spanId: id.repeat(16),
      attributes: new Map([...call.attributes, ['gen_ai.response.id', id]]),
    }))
    expect((await read(copies)).trace).toMatchObject({ llm_calls: 1, input_tokens: 70 })
  })

  test('count a response that is fetched later as no further call', async () => {
    const id = { 'gen_ai.response.id': 'r' }
    const fetched = { ...id, 'gen_ai.operation.name': 'fetch_response', 'gen_ai.output.messages': 'Done.' }
    const script = new Script()
      .span('chat', { ...chat, ...id, ...usage(1000), 'gen_ai.usage.output_tokens': 10 })
      .span('a', fetched)
      .span('b', fetched)
    const { trace, steps } = await read(script.end())
    expect(trace).toMatchObject({ llm_calls: 1, cost_usd: 0.0026 })
    expect(steps.map(outline)).toEqual([['Done.']])
  })

  test('count a tool call that a wrapper passes on under another name once', async () => {
    const outer = {
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'run',
      'gen_ai.tool.call.arguments': '{}',
      'gen_ai.tool.call.result': '1',
    }
    const around = async (result) =>
      (await read(new Script().within('run', outer, (s) => s.tool('a', {}, result)).end())).trace.tool_calls
    expect([await around('1'), await around('2')]).toEqual([1, 2])
  })

  test.each([
    ['Step failed: Timed out', 1],
    ['', 1],
    ['Out of budget', 2],
  ])('count an error that the spans above repeat once, in any order: %j', async (statusMessage, errors) => {
    const [tool, ...above] = new Script()
      .within('node', {}, (s) => s.tool('a', {}, undefined, { error: 'Timed out' }))
      .end()
    const spans = [tool, ...above.map((span) => ({ ...span, statusCode: 2, statusMessage }))]
    const mapper = createMapper(mappingSchema.parse({}))
    for (const order of [spans, spans.toReversed(), [spans[0], spans[2], spans[1]]]) {
      const history = new TraceHistory(tool.traceId, createCatalog())
      for (const span of order) {
        history.add(mapper(span, []))
        history.resolve()
      }
      expect(history.totals.errors).toBe(errors)
    }
  })

  test('give no cost where part of it is unknown', async () => {
    const spans = new Script()
      .say('One.', { usage: [100, 1] })
      .say('Two.')
      .end()
    expect((await read(spans)).trace).toMatchObject({ input_tokens: 100, cost_usd: null })
  })
})
