import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { analyzeSpans, noModels } from '../../test/support/analyze.ts'
import { attributes, makeSpan, resourceOf } from '../../test/support/script.ts'
import { createMapper, mappingSchema, spansFromLogs } from './index.ts'
import { partsOf, textOf } from './message-text.ts'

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

const mapLogs = (logs) => spansFromLogs(logs).map((span) => createMapper(mappingSchema.parse({}))(span, []))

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

describe('any framework', () => {
  const said = (call) => call.input?.map((message) => `${message.role} ${textOf([message]) ?? message.parts[0].result}`)
  const withInput = (input) => map({ ...CHAT, 'gen_ai.input.messages': input })

  test.each([
    "[{'role': 'user', 'content': 'Hi', 'name': None}]",
    "{'model': 'm', 'messages': [{'role': 'user', 'content': 'Hi'}]}",
    "[HumanMessage(content='Hi', additional_kwargs={})]",
    `["ChatMessage(role=<MessageRole.USER: 'user'>, blocks=[TextBlock(block_type='text', text='Hi')])"]`,
  ])('messages as Python prints them: %s', (input) => {
    expect(said(withInput(input))).toEqual(['user Hi'])
  })

  test('other Python stays text, and messages that were cut are unknown', () => {
    for (const text of ["[{'size': 1}]", "User(name='Ann')"]) expect(said(withInput(text))).toEqual([`user ${text}`])
    expect(withInput("[{'role': 'user', 'content': 'H")).toMatchObject({ input: undefined, gaps: ['truncated'] })
    expect(map({ ...TOOL, 'gen_ai.tool.call.arguments': "{'all': True}" }).arguments).toBe('{"all":true}')
  })

  test('roles go by many names', () => {
    const messages = ['tool-call', 'TOOL_RESPONSE', 'CHATBOT', 'ipython'].map((role) => ({ role, content: 'x' }))
    expect(said(withInput(JSON.stringify(messages)))).toEqual(['assistant x', 'tool x', 'assistant x', 'tool x'])
  })

  test.each([
    ['[{"role":"assistant","parts":[],"finish_reason":"stop"}]', [[]]],
    ['[{"role":"assistant","parts":[{"type":"text","content":""}]}]', [[]]],
    ['', [[]]],
    ['[{"role":"assistant","parts":[],"finish_reason":"tool_calls"}]', undefined],
    ['[{"role":"assistant","parts":[{"type":"text","content":"<redacted>"}]}]', undefined],
    ['[{"role":"assistant","parts":[{"type":"novel"}]}]', undefined],
    ['[{"novel":1}]', undefined],
    ['{}', undefined],
  ])('the output %j is empty only where nothing was left out', (output, parts) => {
    const outputOf = (input) =>
      map({ ...CHAT, 'gen_ai.input.messages': input, 'gen_ai.output.messages': output }).output
    expect(outputOf('Hi')?.map((message) => message.parts)).toEqual(parts)
    expect(outputOf('[{"role":"user"},{"role":"assistant","tool_calls":[{"name":"f"}]}]')).toBeUndefined()
  })

  test('a call whose other attributes a long list pushed out is a call still', () => {
    const remains = { 'llm.request.functions.70.name': 'f' }
    expect(map(remains, { name: 'chat gpt-4o', droppedAttributesCount: 9 })).toMatchObject({
      kind: 'model',
      model: 'gpt-4o',
    })
    expect(map({ 'room.size': 3 }, { name: 'chat lobby', droppedAttributesCount: 9 }).kind).toBe('other')
  })

  test('a span that only builds a request is no call', () => {
    const kindOf = (output) => map({ 'openinference.span.kind': 'LLM', 'output.value': output }).kind
    expect([kindOf('{"messages":[],"tools":[]}'), kindOf('Hello')]).toEqual(['other', 'model'])
  })

  test.each([
    ['langgraph.errors.GraphInterrupt', '', 'other', false],
    ['pydantic_ai.exceptions.ApprovalRequired', '', 'other', false],
    [undefined, '[]\n\nGraphInterrupt: []\n at run', 'other', false],
    ['langgraph.errors.ParentCommand', '', 'tool', false],
    ['KeyboardInterrupt', 'while handling GraphInterrupt: x', 'tool', true],
  ])('raising %s %j', (type, statusMessage, kind, hasFailed) => {
    const call = map({ ...TOOL, 'error.type': type }, { statusCode: 2, statusMessage })
    expect([call.kind, call.error !== undefined]).toEqual([kind, hasFailed])
  })

  test("MCP's annotations are read as attributes, or from inside one", () => {
    expect(map({ ...TOOL, 'mcp.tool.read_only_hint': true }).hints).toEqual({ readOnly: true })
    const metadata = '{"destructiveHint":true,"openWorldHint":false,"readOnlyHint":null}'
    expect(map({ ...TOOL, metadata }).hints).toEqual({ destructive: true, openWorld: false })
    expect(map(TOOL).hints).toBeUndefined()
  })

  test.each([
    [{ type: 'server_tool_call', id: 's', name: 'web_search', server_tool_call: {} }],
    [{ type: 'server_tool_use', id: 's', name: 'web_search', input: {} }],
    [{ type: 'web_search_call', id: 's', action: {} }],
  ])("a provider's own search adds to the usage, and has a fee: %j", (part) => {
    const output = JSON.stringify([{ role: 'assistant', parts: [part] }])
    const call = map({ ...CHAT, 'gen_ai.usage.input_tokens': 9, 'gen_ai.output.messages': output })
    expect(call).toMatchObject({ isUsageSummed: true, usage: { webSearches: 1 } })
    expect(partsOf(call.output, 'tool_call')).toMatchObject([{ name: 'web_search', isHosted: true }])
  })

  test("only some makers' thinking is taken from the total", () => {
    const counts = { 'gen_ai.usage.input_tokens': 50, 'gen_ai.usage.output_tokens': 3, 'gen_ai.usage.total_tokens': 71 }
    const outputOf = (model) => map({ ...CHAT, ...counts, 'gen_ai.request.model': model }).usage.outputTokens
    expect([outputOf('gemini-2.5-pro'), outputOf('claude-haiku-4-5')]).toEqual([21, 3])
  })
})

describe('the newer conventions', () => {
  const RECORDS = 'gen_ai.memory.records'

  test.each([
    ['invoke_workflow', { 'gen_ai.workflow.name': 'w' }, { kind: 'agent', agentName: 'w' }],
    ['create_agent', { 'gen_ai.agent.name': 'a' }, { kind: 'other', agentName: undefined }],
    ['plan', { 'gen_ai.agent.name': 'a' }, { kind: 'other', agentName: 'a' }],
    ['fetch_response', { 'gen_ai.output.messages': 'Hi' }, { kind: 'model', isOutputOnly: true, costUsd: 0 }],
    ['fetch_response', { 'gen_ai.response.status': 'queued' }, { kind: 'other' }],
    [
      'search_memory',
      { 'gen_ai.memory.query.text': 'q', [RECORDS]: '[{"content":"c"}]' },
      { kind: 'retrieval', query: 'q', documents: [{ content: 'c' }] },
    ],
    ['search_memory', { [RECORDS]: '[]' }, { kind: 'other' }],
    ['upsert_memory', { [RECORDS]: '[{"content":"c"}]' }, { kind: 'other' }],
    ['chat', { 'gen_ai.conversation.compacted': true }, { isCompacted: true }],
    [
      'chat',
      { 'gen_ai.input.messages': '[{"role":"user","parts":[{"type":"compaction","content":"So far"}]}]' },
      { isCompacted: true, input: [{ parts: [{ text: 'So far', isCompaction: true }] }] },
    ],
    ['chat', { 'openai.response.service_tier': 'flex' }, { serviceTier: 'flex' }],
  ])('%s with %j', (operation, values, expected) => {
    expect(map({ 'gen_ai.operation.name': operation, ...values })).toMatchObject(expected)
  })

  test('a score that belongs to no span gets one', () => {
    const score = { 'gen_ai.evaluation.name': 'f1', 'gen_ai.evaluation.score.value': 0.5, 'gen_ai.response.id': 'r' }
    expect(mapLogs([logOf('gen_ai.evaluation.result', score)])).toMatchObject([
      { kind: 'other', signals: { metrics: structure({ f1: 0.5 }) } },
    ])
    expect(mapLogs([logOf('gen_ai.evaluation.result', score, { spanId: 'a'.repeat(16) })])).toEqual([])
  })
})

describe('frameworks', () => {
  test("OpenInference's scores, in each spelling", () => {
    const scores = {
      'evaluations.0.evaluation.name': 'a',
      'evaluations.0.evaluation.score': 1,
      'trace.annotations.3.annotation.name': 'b',
      'trace.annotations.3.annotation.score': 0,
    }
    expect(map(scores).signals.metrics).toEqual(structure({ a: 1, b: 0 }))
  })

  test("OpenInference's completions, and what only the provider's response tells", () => {
    const usage = { input_tokens: 1, cache_creation: { ephemeral_1h_input_tokens: 7 } }
    const call = map({
      'openinference.span.kind': 'LLM',
      'llm.prompts.0.prompt.text': 'One, two,',
      'llm.choices.0.completion.text': 'three',
      'llm.choices.1.completion.text': 'four',
      'llm.token_count.prompt': 8,
      'output.value': JSON.stringify({ usage, service_tier: 'priority' }),
    })
    expect([textOf(call.input), textOf(call.output)]).toEqual(['One, two,', 'three'])
    expect(call).toMatchObject({ serviceTier: 'priority', usage: { inputTokens: 8, hourCacheWriteTokens: 7 } })
  })

  test("a Haystack pipeline's retriever and text generator", () => {
    const component = (type, input, output) =>
      map(
        {
          'haystack.component.type': type,
          'haystack.component.input': JSON.stringify(input),
          'haystack.component.output': JSON.stringify(output),
        },
        { name: 'haystack.component.run' },
      )
    expect(
      component('InMemoryBM25Retriever', { query: 'q', top_k: 1 }, { documents: [{ content: 'c' }] }),
    ).toMatchObject({ kind: 'retrieval', query: 'q', documents: [{ content: 'c' }] })
    const call = component('OpenAIGenerator', { prompt: 'Hi' }, { replies: ['Hello'], meta: [{ model: 'm' }] })
    expect([call.model, textOf(call.input), textOf(call.output)]).toEqual(['m', 'Hi', 'Hello'])
  })

  test('a call that Codex was refused is one call, with or without a result', async () => {
    const call = (id) => ({ 'conversation.id': 'c', tool_name: 'send', tool_namespace: 'mail', call_id: id })
    const logs = [
      logOf('codex.tool_decision', { ...call('a'), decision: 'denied' }),
      logOf('codex.tool_result', { ...call('a'), arguments: '{}', success: 'false' }),
      logOf('codex.tool_decision', { ...call('b'), decision: 'abort' }),
      logOf('codex.tool_decision', { ...call('c'), decision: 'approved' }),
    ]
    const { trace, histories } = await analyzeSpans([], { logs, only: [], models: noModels })
    expect(trace).toMatchObject({ tool_calls: 2, errors: 2 })
    const { operation } = histories[0].events.find((event) => event.operation.callId === 'a')
    expect(operation).toMatchObject({ toolName: 'mail.send', arguments: '{}', isRefused: true })
  })

  test("LiteLLM's tool call is read from its older attributes", () => {
    const values = {
      ...CHAT,
      'gen_ai.output.messages': '[{"role":"assistant","parts":[],"finish_reason":"tool_calls"}]',
      'gen_ai.completion.0.function_call.name': 'f',
    }
    expect(partsOf(map(values, { scope: scopeOf('litellm') }).output, 'tool_call')).toMatchObject([{ name: 'f' }])
  })

  test("Codex's cut results are marked, and its final answer is no further call", () => {
    const logs = [
      logOf('codex.tool_result', { tool_name: 'shell', output: 'a', output_truncated: true }),
      logOf('codex.agent_response', { response: 'Done.' }),
    ]
    expect(mapLogs(logs)).toMatchObject([
      { result: 'a', gaps: ['truncated'] },
      { isOutputOnly: true, output: [{ parts: [{ text: 'Done.' }] }] },
    ])
  })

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

  test('with tracing on, the spans tell of the calls, and a record with no id to join it adds none', () => {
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

  describe.each([
    ['logs alone', false, {}],
    ["logs under a caller's span", false, { traceId: 'c'.repeat(32), spanId: 'c'.repeat(16) }],
    ['logs and spans', true, { traceId: makeSpan({}).traceId, spanId: '1'.repeat(16) }],
  ])('with %s', (_name, hasSpans, ids) => {
    const at = (seconds: number) => 1_800_000_000_000_000_000n + BigInt(seconds) * 1_000_000_000n
    const logs = [
      ['api_request', { ...counts, request_id: 'r1', cost_usd: 0.5, context_window_size: 1_000_000 }],
      [
        'tool_result',
        {
          tool_name: 'Edit',
          tool_use_id: 't1',
          tool_input: '{"file_path":"a","new":"b"}',
          tool_result_size_bytes: '14',
        },
      ],
      ['tool_decision', { tool_name: 'Write', tool_use_id: 't2', decision: 'reject', source: 'hook' }],
      ['api_request', { ...counts, request_id: 'r2', cost_usd: 0.25 }],
      ['assistant_response', { request_id: 'r2', response: 'Done.' }],
    ].map(([name, values], index) => record(name, values, { ...ids, timeNs: at(index + 1) }))
    const spanOf = (name, id, parent, second, values) =>
      makeSpan({
        name: `claude_code.${name}`,
        spanId: `${id}`.repeat(16),
        parentSpanId: `${parent}`.repeat(16),
        startNs: at(second - 1),
        endNs: at(second),
        attributes: attributes(values),
      })
    const spans = [
      spanOf('interaction', 1, '', 9, {}),
      spanOf('llm_request', 2, 1, 1, { ...counts, request_id: 'r1' }),
      spanOf('tool', 3, 1, 2, { tool_name: 'Edit', tool_use_id: 't1', file_path: 'a' }),
      spanOf('tool', 4, 1, 3, { tool_name: 'Write', tool_use_id: 't2' }),
      spanOf('tool.blocked_on_user', 5, 4, 3, { tool_name: 'Write', tool_use_id: 't2', decision: 'reject' }),
      spanOf('llm_request', 6, 1, 4, { ...counts, request_id: 'r2' }),
    ]

    test('each call counts once, with all that is known of it', async () => {
      const { trace, histories } = await analyzeSpans(hasSpans ? spans : [], { logs, only: [], models: noModels })
      expect(trace).toMatchObject({ llm_calls: 2, tool_calls: 2, errors: 1, input_tokens: 2000, cost_usd: 0.75 })
      const operations = histories[0].events
        .filter(({ type }) => type === 'operation')
        .map(({ operation }) => operation)
      expect(operations.filter(({ kind }) => kind === 'model' || kind === 'tool')).toMatchObject([
        { contextWindow: 1_000_000 },
        { arguments: '{"file_path":"a","new":"b"}', resultBytes: 14 },
        { toolName: 'Write', isRefused: true },
        { output: [{ parts: [{ text: 'Done.' }] }] },
      ])
    })
  })

  test('sessions under one caller, and sub-agents, have histories of their own', async () => {
    const ids = { traceId: 'c'.repeat(32), spanId: 'c'.repeat(16) }
    const logs = [{}, { 'session.id': 'other' }, { agent_id: 'sub' }].map((values, index) =>
      record('api_request', { ...counts, request_id: `r${index}`, ...values }, ids),
    )
    const { histories } = await analyzeSpans([], { logs, only: [], models: noModels })
    expect([...histories[0].lanesOf(ids.traceId)]).toHaveLength(3)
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

  test('reach into JSON by a path', () => {
    const attributes = {
      output: 'app.reply.choices[-1].text',
      input_tokens: 'app.reply.usage.in',
      model: 'app.reply.constructor',
      provider: 'app.reply.via',
    }
    const rules = [{ where: { 'app.meta.type': 'llm' }, kind: 'model', attributes }]
    const reply = '{"choices":[{"text":"a"},{"text":"b"}],"usage":"{\\"in\\":3}","via":"inner"}'
    const call = map({ 'app.meta': "{'type': 'llm'}", 'app.reply': reply, 'app.reply.via': 'own' }, { rules })
    expect(call).toMatchObject({ kind: 'model', model: undefined, provider: 'own', usage: { inputTokens: 3 } })
    expect(textOf(call.output)).toBe('b')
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
