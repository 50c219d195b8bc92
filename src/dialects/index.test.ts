import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { attributes, makeSpan, resourceOf } from '../../test/support/script.ts'
import { createMapper, mappingSchema, spansFromLogs } from './index.ts'
import { textOf } from './message-text.ts'

const scopeOf = (name: string) => ({ ...makeSpan({}).scope, name })
const structure = (fields) => new Map(Object.entries(fields))
const event = (name: string, fields) => ({
  name,
  timeNs: 1n,
  attributes: attributes(fields),
  droppedAttributesCount: 0,
})

function map(values, { logs = [], rules = [], ...fields } = {}) {
  return createMapper(mappingSchema.parse({ rules }))(makeSpan({ ...fields, attributes: attributes(values) }), logs)
}

function logOf(eventName: string, values, fields = {}) {
  const { resource, scope } = makeSpan({})
  const ids = { traceId: '', spanId: '', flags: 0, severityNumber: 0, severityText: '', droppedAttributesCount: 0 }
  const times = { timeNs: 1_800_000_000_000_000_000n, observedTimeNs: 0n }
  return { resource, scope, ...ids, ...times, eventName, body: null, attributes: attributes(values), ...fields }
}

const CHAT = { 'gen_ai.operation.name': 'chat' }
const TOOL = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'search' }

describe('the conventions', () => {
  test('a span that is not about GenAI has no dialect', () => {
    expect(map({ 'http.method': 'GET', 'session.id': 's' })).toMatchObject({
      kind: 'other',
      dialect: undefined,
      conversationId: 's',
    })
  })

  test('the deprecated names read like the current ones', () => {
    const events = [event('gen_ai.content.prompt', { 'gen_ai.prompt': '[{"role":"user","content":"Hi"}]' })]
    const call = map(
      {
        'gen_ai.system': 'vertex_ai',
        'gen_ai.request.model': 'm',
        'gen_ai.usage.prompt_tokens': 7,
        'gen_ai.completion': 'Hello',
      },
      { events },
    )
    expect(call).toMatchObject({ kind: 'model', provider: 'gcp.vertex_ai', usage: { inputTokens: 7 } })
    expect([textOf(call.input), textOf(call.output)]).toEqual(['Hi', 'Hello'])
  })

  test('of several choices the first is the answer', () => {
    const choices = ['Yes', 'No'].map((content) => ({ role: 'assistant', content, finish_reason: 'max_tokens' }))
    const call = map({ ...CHAT, 'gen_ai.output.messages': JSON.stringify(choices) })
    expect([textOf(call.output), call.finishReason]).toEqual(['Yes', 'length'])
  })

  test.each([
    ['inside the input', { input_tokens: 100, cache_read_tokens: 80, output_tokens: 9 }, 100, 9],
    ['larger than the input', { input_tokens: 20, cache_read_tokens: 80, output_tokens: 9 }, 100, 9],
    ['apart by the total', { input_tokens: 80, cache_write_tokens: 20, output_tokens: 9, total_tokens: 109 }, 100, 9],
    [
      'reasoning apart by the total',
      { input_tokens: 100, output_tokens: 5, reasoning_tokens: 4, total_tokens: 109 },
      100,
      9,
    ],
  ])('cached and reasoning tokens count once: %s', (_name, counts, inputTokens, outputTokens) => {
    const usage = Object.fromEntries(Object.entries(counts).map(([key, count]) => [`gen_ai.usage.${key}`, count]))
    expect(map({ ...CHAT, ...usage }).usage).toMatchObject({ inputTokens, outputTokens })
  })

  test('a wrongly typed attribute costs only itself', () => {
    const call = map({
      ...CHAT,
      'gen_ai.usage.input_tokens': '12',
      'gen_ai.usage.output_tokens': 'many',
      'gen_ai.input.messages': 5,
    })
    expect(call).toMatchObject({
      usage: { inputTokens: 12, outputTokens: undefined },
      input: undefined,
      gaps: ['wrong_type'],
    })
  })

  test('a placeholder is unknown, and cut JSON is marked', () => {
    const call = map({ ...TOOL, 'gen_ai.tool.call.arguments': '<REDACTED>', 'gen_ai.tool.call.result': '{"hits":["a' })
    expect(call).toMatchObject({ arguments: undefined, result: '{"hits":["a', gaps: ['redacted', 'truncated'] })
  })

  test('a tool can fail with no status', () => {
    const events = [event('exception', { 'exception.type': 'Timeout', 'exception.message': 'slow' })]
    expect(map(TOOL, { events }).error).toEqual({ type: 'Timeout', message: 'slow' })
    expect(map(TOOL, { events, statusCode: 1 }).error).toBeUndefined()
    const result = '{"content":[{"type":"text","text":"denied"}],"isError":true}'
    expect(map({ ...TOOL, 'gen_ai.tool.call.result': result }).error).toEqual({ type: 'tool_error', message: 'denied' })
    expect(map({ ...TOOL, 'gen_ai.tool.call.result': `{"log":${result}}` }).error).toBeUndefined()
  })

  test('of MCP requests only a tool call is one', () => {
    expect(map({ 'mcp.method.name': 'tools/call' }, { name: 'tools/call search' })).toMatchObject({
      kind: 'tool',
      toolName: 'search',
    })
    expect(map({ 'mcp.method.name': 'tools/list' }).kind).toBe('other')
  })

  test('indexes give only an order', () => {
    const call = map({
      ...CHAT,
      'gen_ai.prompt.2000000000.content': 'c',
      'gen_ai.prompt.10.content': 'b',
      'gen_ai.prompt.9.content': 'a',
      'gen_ai.prompt.9.__proto__.role': 'system',
    })
    expect(call.input.map((message) => `${message.role} ${textOf([message])}`)).toEqual(['user a', 'user b', 'user c'])
  })

  test('message records with one time are put in order', () => {
    const calls = (id: string) => [structure({ id, function: structure({ name: 'f' }) })]
    const logs = [
      ['tool', { id: 'b', content: 'B' }],
      ['assistant', { tool_calls: calls('a') }],
      ['user', { content: 'Go' }],
      ['assistant', { tool_calls: calls('b') }],
      ['tool', { id: 'a', content: 'A' }],
      ['system', { content: 'Be brief' }],
    ].map(([role, body]) => logOf(`gen_ai.${role}.message`, {}, { body: structure(body) }))
    const order = map(CHAT, { logs }).input.map(({ role, parts }) => `${role} ${parts[0].id ?? ''}`.trim())
    expect(order).toEqual(['system', 'user', 'assistant a', 'tool a', 'assistant b', 'tool b'])
  })

  test('signals come from the span, the resource and evaluation results', () => {
    const resource = resourceOf({ 'spanwatch.budget_usd': '2.5', 'spanwatch.allowed_actions': 'read, search' })
    const logs = [
      logOf('gen_ai.evaluation.result', { 'gen_ai.evaluation.name': 'f1', 'gen_ai.evaluation.score.value': 0.5 }),
    ]
    const values = { 'spanwatch.state': '{"a":1}', 'spanwatch.metric.loss': 2, 'spanwatch.drift_score': 0 }
    expect(map(values, { resource, logs }).signals).toEqual({
      state: { value: { a: 1 }, partial: false },
      metrics: structure({ f1: 0.5, loss: 2 }),
      driftScore: 0,
      budgetUsd: 2.5,
      allowedActions: ['read', 'search'],
    })
  })
})

describe('frameworks', () => {
  test('a LangGraph node is no agent, and its update is partial state', () => {
    const node = {
      'openinference.span.kind': 'AGENT',
      metadata: '{"langgraph_node":"agent"}',
      'output.value': '{"messages":[],"total":3}',
    }
    expect(map(node, { name: 'agent' })).toMatchObject({
      kind: 'other',
      signals: { state: { value: { total: 3 }, partial: true } },
    })
  })

  test("OpenInference's raw request stands in for messages that the limit dropped", () => {
    const values = {
      'openinference.span.kind': 'LLM',
      'input.value': '{"messages":[{"role":"user","content":"one"},{"role":"user","content":"two"}]}',
      'llm.input_messages.0.message.role': 'user',
      'llm.input_messages.0.message.content': 'one',
    }
    expect(textOf(map(values, { droppedAttributesCount: 2 }).input)).toBe('one\ntwo')
  })

  test.each([
    {
      'openinference.span.kind': 'RETRIEVER',
      'input.value': 'tides',
      'retrieval.documents.0.document.content': 'The moon',
    },
    {
      'langsmith.span.kind': 'retriever',
      'gen_ai.operation.name': 'embeddings',
      'gen_ai.prompt': '{"query":"tides"}',
      'gen_ai.completion': '{"documents":[{"page_content":"The moon"}]}',
    },
    {
      'mlflow.spanType': '"RETRIEVER"',
      'mlflow.spanInputs': '"tides"',
      'mlflow.spanOutputs': '[{"page_content":"The moon"}]',
    },
  ])('a retrieval: %j', (values) => {
    expect(map(values)).toMatchObject({ kind: 'retrieval', query: 'tides', documents: [{ content: 'The moon' }] })
  })

  test("Langfuse's own counts leave the cache out", () => {
    const values = {
      'langfuse.observation.type': 'generation',
      'langfuse.observation.usage_details': '{"input":80,"input_cached_tokens":20,"output":5}',
    }
    expect(map(values).usage).toMatchObject({ inputTokens: 100, cacheReadTokens: 20 })
  })

  test('a call that waits for approval in Pydantic AI has not failed', () => {
    const events = [event('exception', { 'exception.type': 'pydantic_ai.exceptions.ApprovalRequired' })]
    expect(map(TOOL, { scope: scopeOf('pydantic-ai'), statusCode: 2, events }).error).toBeUndefined()
  })

  test("ADK's span for merged calls is no call", () => {
    expect(map({ ...TOOL, 'gen_ai.tool.name': '(merged tools)' }, { scope: scopeOf('gcp.vertex.agent') }).kind).toBe(
      'other',
    )
  })

  test("an AI SDK call that hands its tool calls back is a step of the caller's run", () => {
    const kindWhen = (reason: string) =>
      map({ 'ai.operationId': 'ai.generateText', 'ai.response.finishReason': reason }, { parentSpanId: 'a'.repeat(16) })
        .kind
    expect([kindWhen('tool-calls'), kindWhen('stop')]).toEqual(['other', 'agent'])
  })
})

describe('Claude Code', () => {
  const counts = { model: 'claude-sonnet-4-5', input_tokens: '900', cache_read_tokens: '100', output_tokens: '5' }
  const record = (name: string, values, fields = {}) =>
    logOf(
      '',
      { 'event.name': name, 'session.id': 's', 'prompt.id': 'p', ...values },
      { body: `claude_code.${name}`, ...fields },
    )

  test("a prompt's records become one trace, and the same one each time", () => {
    const logs = [
      record('api_request', { ...counts, duration_ms: '1500' }),
      record('tool_result', { tool_name: 'Bash', tool_input: '{"command":"make"}', success: 'false', error: 'exit 2' }),
      record('tool_decision', { tool_name: 'Bash' }),
    ]
    const spans = spansFromLogs(logs)
    expect(spans).toEqual(logs.flatMap((log) => spansFromLogs([log])))
    const mapper = createMapper(mappingSchema.parse({}))
    const common = { dialect: 'claude-code', conversationId: 's', traceId: spans[0].traceId }
    expect(spans.map((span) => mapper(span, []))).toMatchObject([
      { ...common, kind: 'model', usage: { inputTokens: 1000 }, startNs: logs[0].timeNs - 1_500_000_000n },
      { ...common, kind: 'tool', toolName: 'Bash', arguments: '{"command":"make"}', error: { message: 'exit 2' } },
    ])
  })

  test('with tracing on, the spans tell of the calls and the records add none', () => {
    expect(spansFromLogs([record('api_request', counts, { traceId: 'a'.repeat(32) })])).toEqual([])
    expect(map(counts, { name: 'claude_code.llm_request' })).toMatchObject({
      kind: 'model',
      usage: { inputTokens: 1000 },
    })
    const tool = map(
      { tool_name: 'Bash', full_command: 'ls' },
      { name: 'claude_code.tool', events: [event('tool.output', { output: 'a' })] },
    )
    expect(tool).toMatchObject({ kind: 'tool', toolName: 'Bash', arguments: '{"command":"ls"}', result: 'a' })
  })

  test("another sender's api_request is left alone", () => {
    expect(spansFromLogs([logOf('api_request', counts)])).toEqual([])
  })
})

describe('rules from the config', () => {
  const rules = [
    {
      span_name: 'llm.*',
      kind: 'model',
      attributes: { input: 'app.in', output: 'app.out', input_tokens: 'app.tokens' },
    },
    {
      where: { 'app.type': 'action' },
      kind: 'tool',
      attributes: { tool_name: 'app.action', output: 'app.out', error: 'app.failed' },
    },
    { attributes: { conversation_id: 'app.ticket' } },
  ]

  test('give a span its kind and content', () => {
    const call = map(
      { 'app.in': 'Hi', 'app.out': 'Hello', 'app.tokens': 3, 'app.ticket': 7 },
      { name: 'llm.call', rules },
    )
    expect(call).toMatchObject({ kind: 'model', dialect: 'custom', conversationId: '7', usage: { inputTokens: 3 } })
    expect([textOf(call.input), textOf(call.output)]).toEqual(['Hi', 'Hello'])
    const tool = (failed: boolean) =>
      map({ 'app.type': 'action', 'app.action': 'pay', 'app.out': 'no', 'app.failed': failed }, { rules })
    expect(tool(true)).toMatchObject({ kind: 'tool', toolName: 'pay', result: 'no', error: {} })
    expect(tool(false).error).toBeUndefined()
  })

  test('leave other spans as they were', () => {
    expect(map({ 'app.type': 'action log' }, { name: 'my llm.call', rules })).toMatchObject({
      kind: 'other',
      dialect: undefined,
    })
    expect(map({ ...TOOL, 'app.ticket': 't' }, { rules })).toMatchObject({
      kind: 'tool',
      dialect: 'otel-genai',
      conversationId: 't',
    })
  })
})

test('no content of any shape costs a span its kind', () => {
  const keys = fc.constantFrom(
    'role',
    'parts',
    'content',
    'type',
    'message',
    'messages',
    'tool_calls',
    'function',
    'kwargs',
    'data',
    'id',
    'name',
    'text',
    '__proto__',
  )
  const words = fc.constantFrom('tool', 'text', 'tool_call', 'tool_result', 'image', 'user', '[{', '', null, 1)
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 5 },
      words,
      fc.array(tie('value'), { maxLength: 3 }),
      fc.dictionary(keys, tie('value'), { maxKeys: 4 }),
    ),
  }))
  const senders = fc.constantFrom(
    [CHAT, 'gen_ai.input.messages', 'gen_ai.output.messages', 'gen_ai.system_instructions'],
    [{ 'openinference.span.kind': 'TOOL' }, 'input.value', 'output.value', 'metadata'],
    [{ 'langsmith.span.kind': 'llm' }, 'gen_ai.prompt', 'gen_ai.completion'],
    [{ 'mlflow.spanType': 'AGENT' }, 'mlflow.spanInputs', 'mlflow.spanOutputs'],
    [{ 'mlflow.spanType': 'RETRIEVER' }, 'mlflow.spanInputs', 'mlflow.spanOutputs'],
    [CHAT, 'gcp.vertex.agent.llm_request', 'gcp.vertex.agent.llm_response'],
  )
  const property = fc.property(
    senders,
    value,
    fc.option(fc.nat(60), { freq: 2 }),
    ([marks, ...fields], content, cut) => {
      const json = JSON.stringify(content).slice(0, cut ?? undefined)
      expect(map({ ...marks, ...Object.fromEntries(fields.map((field) => [field, json])) }).kind).not.toBe('other')
    },
  )
  fc.assert(property, { seed: 1, numRuns: 500 })
})

test('JSON nested deeper than the stack costs only the content', () => {
  const deep = `${'{"message":'.repeat(50_000)}{}${'}'.repeat(50_000)}`
  const call = map({ ...CHAT, 'gen_ai.usage.input_tokens': 4, 'gen_ai.input.messages': `[${deep}]` })
  expect(call).toMatchObject({ kind: 'model', usage: { inputTokens: 4 } })
})
