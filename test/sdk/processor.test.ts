import { ROOT_CONTEXT, trace } from '@opentelemetry/api'
import { logs, tracing } from '@opentelemetry/sdk-node'
import { expect, onTestFinished, test, vi } from 'vitest'
import { defineDetector, z } from '../../src/index.ts'
import { FindingError, SpanwatchProcessor } from '../../src/sdk/index.ts'
import { kindsOf } from '../support/analyze.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { play } from './play.ts'

const GIVE_UP_AT = 20
const SEARCH = {
  'gen_ai.operation.name': 'execute_tool',
  'gen_ai.tool.name': 'search',
  'gen_ai.tool.call.arguments': '{"id": 7}',
  'gen_ai.tool.call.result': 'Order 7 has 3 items.',
}

/** A processor in the real OpenTelemetry SDK. */
function application(options = {}) {
  const heard = []
  const faults = []
  const note = (message, fields) => faults.push(`${message} ${fields?.cause ?? ''}`)
  const logger = { info() {}, warn: note, error: note }
  const processor = new SpanwatchProcessor({ onFinding: (finding) => heard.push(finding), logger, ...options })
  onTestFinished(() => processor.shutdown())
  const tracer = new tracing.BasicTracerProvider({ spanProcessors: [processor] }).getTracer('test')
  const start = (parent, attributes = {}, name = 'span') =>
    tracer.startSpan(name, { attributes }, parent ? trace.setSpan(ROOT_CONTEXT, parent) : ROOT_CONTEXT)
  return {
    processor,
    heard,
    faults,
    start,
    agent: (name, attributes, parent) =>
      start(parent, { 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': name, ...attributes }),
    /** Never yields to the event loop. Gives the number of calls made. */
    spin(agent, signal, attributes = SEARCH) {
      let calls = 0
      for (; calls < GIVE_UP_AT && !signal?.aborted; calls++) start(agent, attributes).end()
      return calls
    },
  }
}

test('a signal is aborted as the span that shows the loop ends, and other runs go on', () => {
  const { processor, agent, spin, heard } = application()
  const [looping, other] = [agent('support'), agent('other')]
  const signal = processor.signal(looping)
  expect(processor.signal(looping.spanContext().traceId.toUpperCase())).toBe(signal)
  expect(processor.signal(trace.setSpan(ROOT_CONTEXT, looping))).toBe(signal)
  expect(spin(looping, signal)).toBe(3)
  expect(signal.reason).toBeInstanceOf(FindingError)
  expect(signal.reason.finding).toMatchObject({ detector: 'loop', kind: 'spinning', agent: 'support' })
  expect(heard).toEqual([signal.reason.finding])
  expect(processor.signal(other).aborted).toBe(false)
  expect(processor.signal(looping, { severity: 'info' }).aborted).toBe(true)

  expect(spin(looping, processor.signal(looping, { severity: 'critical' }))).toBe(3)
  looping.end()
  expect(heard).toHaveLength(1)
})

test('guard watches the traces that begin inside it, and a second try starts with a fresh signal', async () => {
  const { processor, agent, spin, start } = application()
  const attempt = (parent, calls) =>
    processor.guard(async (signal) => {
      await new Promise(setImmediate)
      const span = agent('support', {}, parent)
      await new Promise(setImmediate)
      const made = calls ? calls(span) : spin(span, signal)
      span.end()
      return [made, signal.aborted]
    })
  const request = start()
  const once = (span) => spin(span, AbortSignal.abort()) + 1
  expect(await Promise.all([attempt(request), attempt(undefined, once)])).toEqual([
    [3, true],
    [1, false],
  ])
  const somethingNew = (span) => start(span, { ...SEARCH, 'gen_ai.tool.call.arguments': '{"name": "Ada"}' }).end() ?? 1
  expect(await attempt(request, somethingNew)).toEqual([1, false])
})

test('of two guards in one trace, only the one whose calls loop is aborted', () => {
  const { processor, agent, spin, start } = application()
  const request = start()
  const [[calm, calmAgent], [looping, loopingAgent]] = ['calm', 'looping'].map((name) =>
    processor.guard((signal) => [signal, agent(name, {}, request)]),
  )
  start(calmAgent, SEARCH).end()
  expect(spin(loopingAgent, looping)).toBe(3)
  expect(calm.aborted).toBe(false)
})

test('with no logger, a fault is a warning of the process, once', () => {
  const emitWarning = vi.spyOn(process, 'emitWarning').mockImplementation(() => {})
  onTestFinished(() => emitWarning.mockRestore())
  const { processor } = application({ logger: undefined })
  for (const _ of [1, 2]) processor.signal()
  expect(emitWarning).toHaveBeenCalledExactlyOnceWith(expect.stringContaining('never abort'), expect.anything())
})

test('signals can be had before the first span, for a trace or a conversation', () => {
  const { processor } = application()
  const script = loopingRun(3, { conversation: 'chat-1' })
  const early = [script.traceId, { conversationId: 'chat-1' }, { conversationId: 'chat-2' }].map((run) =>
    processor.signal(run),
  )
  script.nextTrace().user('Thanks anyway.').say('You are welcome.')
  play(processor, script.end())
  expect(early.map(({ aborted }) => aborted)).toEqual([true, true, false])
  expect(processor.signal(script.traceId).aborted).toBe(false)
  expect(processor.signal({ conversationId: 'chat-1' }, { severity: 'info' }).aborted).toBe(true)
})

test("an agent's overrides, budget, tools and conversation count while its span is open", () => {
  const overrides = [{ agent: 'poller', detectors: { loop: { enabled: false } } }]
  const { processor, agent, spin, start, heard } = application({ config: { overrides } })
  const poller = agent('poller')
  spin(poller, undefined)
  expect(heard.filter(({ detector }) => detector === 'loop')).toEqual([])

  const spender = agent('spender')
  spender.setAttributes({ 'spanwatch.budget_usd': 0.015, 'gen_ai.conversation.id': 'chat-1' })
  const chat = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'gpt-4o', 'gen_ai.usage.input_tokens': 4000 }
  const signal = processor.signal({ conversationId: 'chat-1' })
  expect(spin(start(spender), signal, { ...chat, 'gen_ai.usage.output_tokens': 1 })).toBe(2)
  expect(signal.reason.finding).toMatchObject({ detector: 'cost', agent: 'spender' })

  const reader = agent('reader', { 'spanwatch.allowed_actions': ['read'] })
  expect(spin(agent('helper', {}, reader), processor.signal(reader), { ...SEARCH, 'gen_ai.tool.name': 'find' })).toBe(3)
  const strict = agent('reader', { 'spanwatch.allowed_actions': ['read'] })
  expect(spin(strict, processor.signal(strict))).toBe(1)
})

test('a retraction is announced, and leaves later signals alone', () => {
  const overrides = [{ agent: 'poller', detectors: { loop: { enabled: false } } }]
  const { processor, spin, start, heard } = application({ config: { overrides } })
  const unnamed = start()
  spin(unnamed, processor.signal(unnamed))
  unnamed.setAttributes({ 'gen_ai.operation.name': 'invoke_agent', 'gen_ai.agent.name': 'poller' }).end()
  expect(heard.map(({ id, status }) => [id, status])).toEqual([
    [heard[0].id, 'active'],
    [heard[0].id, 'retracted'],
  ])
  expect(processor.signal(unnamed, { severity: 'info' }).aborted).toBe(false)
  expect(processor.signal(unnamed).aborted).toBe(false)
})

test.each(['before', 'after'])('messages are read from log records that come %s their span ends', (when) => {
  const { processor, agent, start, heard } = application()
  const logger = new logs.LoggerProvider({ processors: [processor.logRecordProcessor] }).getLogger('test')
  const root = agent('support')
  for (let call = 0; call < 3; call++) {
    const span = start(root, { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'gpt-4o' })
    if (when === 'after') span.end()
    const body = {
      index: 0,
      finish_reason: 'stop',
      message: { content: 'I will now look for the order in the system.' },
    }
    logger.emit({ eventName: 'gen_ai.choice', body, context: trace.setSpan(ROOT_CONTEXT, span) })
    if (when === 'before') span.end()
  }
  expect(heard).toMatchObject([{ detector: 'loop' }])
})

test('no fault reaches the application', async () => {
  const fail = () => {
    throw new Error('on purpose')
  }
  const checks = [{ scope: 'run', tier: 'text', start: () => ({ onOperation: fail }) }]
  const kinds = { any: { summary: '', advice: '' } }
  const broken = defineDetector({ name: 'broken', summary: '', needs: '', options: z.strictObject({}), kinds, checks })
  for (const onFinding of [fail, async () => fail()]) {
    const { processor, agent, spin, faults } = application({ onFinding, detectors: [broken] })
    for (const junk of [undefined, null, {}, 7, { spanContext: fail }]) {
      processor.onStart(junk)
      processor.onEnd(junk)
      processor.logRecordProcessor.onEmit(junk)
      expect(processor.signal(junk).aborted).toBe(false)
    }
    const root = agent('support')
    const signal = processor.signal(root)
    signal.addEventListener('abort', () => root.end())
    expect(spin(root, signal)).toBe(3)
    await processor.forceFlush()
    for (const fault of ['onFinding failed. on purpose', 'broken failed. on purpose', 'use guard()'])
      expect(faults).toContainEqual(expect.stringContaining(fault))
  }
  expect(() => application({ logger: { info: fail, warn: fail, error: fail } }).processor.onEnd(null)).not.toThrow()
})

test('wrong options are refused at once', () => {
  expect(() => new SpanwatchProcessor({ onFindings() {} })).toThrow('onFinding"?')
  expect(() => new SpanwatchProcessor({ severity: 'warn' })).toThrow('info, warning, critical')
  expect(() => new SpanwatchProcessor({ config: { detectors: { lop: {} } } })).toThrow('loop')
})

test('other traffic does not crowd an agent out of memory, and a run that outgrows it starts afresh', () => {
  const { processor, agent, start, spin, faults } = application({ config: { pipeline: { history_mb: 0.2 } } })
  const root = agent('support')
  for (let call = 0; call < 3; call++) {
    start(root, SEARCH).end()
    for (let request = 0; request < 100; request++) start(undefined, { 'http.request.method': 'GET' }).end()
  }
  expect(processor.signal(root).aborted).toBe(true)

  const large = agent('reader')
  const signal = processor.signal(large)
  start(large, { ...SEARCH, 'gen_ai.tool.call.result': 'Some words. '.repeat(10_000) }).end()
  expect(faults).toEqual([expect.stringContaining('outgrew pipeline.history_mb')])
  expect(spin(large, signal)).toBe(3)
})

test('a long run is still stopped at once', () => {
  const { processor, agent, start, spin } = application({ config: { detectors: { runaway: { enabled: false } } } })
  const root = agent('pager')
  for (let page = 0; page < 500; page++)
    start(root, {
      ...SEARCH,
      'gen_ai.tool.call.arguments': `{"page": ${page}}`,
      'gen_ai.tool.call.result': `Row ${page}`,
    }).end()
  expect(spin(root, processor.signal(root))).toBe(3)
})

test('with models on, a reworded loop is found', async () => {
  const { processor, heard } = application({ config: { models: { enabled: true } } })
  const script = healthyRun().user('Fix the build.')
  for (const words of [
    'I need to check the configuration file to understand the problem.',
    'Let me check the configuration file so that I understand the problem.',
    'To understand the problem, I should check the configuration file.',
    'I will look at the configuration file to understand this problem.',
    'Checking the configuration file will help me understand the problem.',
    'I should examine the configuration file in order to understand the problem.',
    'First I must review the configuration file to understand the problem.',
  ])
    script.say(words)
  play(processor, script.spans)
  expect(heard).toEqual([])
  await expect.poll(() => kindsOf(heard).join(), { timeout: 150_000 }).toMatch(/loop|stagnation/)
})

test.each([
  ['conversation', { 'gen_ai.conversation.id': 'chat' }],
  ['trace', {}],
])('the budget of a %s holds after it has been idle', async (per, named) => {
  const { agent, start, heard } = application({ config: { pipeline: { idle_seconds: 0.05 } } })
  const usage = { 'gen_ai.usage.input_tokens': 20_000, 'gen_ai.usage.output_tokens': 5000 }
  const dime = { 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'gpt-4o', ...usage, ...named }
  const open = agent('buyer')
  for (const stated of [{ 'spanwatch.budget_usd': 0.25 }, {}, {}]) {
    expect(heard).toEqual([])
    start(per === 'trace' ? open : undefined, { ...dime, ...stated }).end()
    await new Promise((resolve) => setTimeout(resolve, 1100))
    // Any span lets the idle runs go.
    agent('other').end()
  }
  expect(heard).toMatchObject([{ kind: 'budget', evidence: { per, spent_usd: 0.3 } }])
})

test("a short conversation id does not abort another service's signal", () => {
  const { processor, faults } = application()
  const signalOf = (service) => processor.signal({ conversationId: '1', service })
  const [shop, bank] = [signalOf('shop'), signalOf('bank')]
  play(processor, healthyRun({ service: 'bank', conversation: '1' }).end())
  const unnamed = signalOf()
  play(processor, loopingRun(3, { seed: 'shop', service: 'shop', conversation: '1' }).end())
  expect([shop, bank, unnamed, signalOf('bank')].map(({ aborted }) => aborted)).toEqual([true, false, false, false])
  expect(faults).toEqual([])
  expect(signalOf().aborted).toBe(false)
  expect(faults).toEqual([expect.stringContaining('Add `service`')])
})

test('a later conversation with the same short id does not start out aborted', async () => {
  const { processor, agent } = application({ config: { pipeline: { idle_seconds: 0.05 } } })
  play(processor, loopingRun(3, { conversation: '1' }).end())
  expect(processor.signal({ conversationId: '1' }).aborted).toBe(true)
  await new Promise((resolve) => setTimeout(resolve, 1100))
  agent('other').end()
  expect(processor.signal({ conversationId: '1', service: 'test-service' }).aborted).toBe(false)
})
