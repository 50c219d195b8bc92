// The fixtures are what real libraries exported while playing the same agent: see scripts/capture.
import { readdirSync, readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { afterAll, describe, expect, test } from 'vitest'
import { LONG, LOOPING, PARALLEL, PROGRAMS } from '../scripts/capture/programs.ts'
import { createMapper, mappingSchema } from '../src/dialects/index.ts'
import { partsOf, textOf } from '../src/dialects/message-text.ts'
import { groupByTrace, mapTrace } from '../src/engine/join-logs.ts'
import { readBatches } from '../src/otlp/files/read.ts'
import { packagePath } from '../src/support/paths.ts'
import { analyzeBatches, analyzeFile, kindsOf, noModels, realModels } from './support/analyze.ts'
import { apiOf } from './support/api.ts'
import { eventually, startServe } from './support/serve.ts'

const FOLDER = packagePath('test/fixtures/frameworks')
const pathOf = (name: string) => `${FOLDER}/${name}.jsonl.gz`

/** The stand-in counts 1,000 input tokens, 100 more for each result so far, and 50 output tokens. */
function totalsOf(toolCalls: number) {
  const calls = toolCalls + 1
  return {
    llm_calls: calls,
    tool_calls: toolCalls,
    input_tokens: 1000 * calls + 50 * toolCalls * calls,
    output_tokens: 50 * calls,
  }
}

const DIALECTS = {
  otel: 'otel-genai',
  openinference: 'openinference',
  openllmetry: 'openllmetry',
  pydantic: 'pydantic-ai',
  google: 'google-adk',
  agent: 'agent-framework',
  semantic: 'semantic-kernel',
  vercel: 'vercel-ai',
  gemini: 'gemini-cli',
  ...Object.fromEntries(
    ['smolagents', 'llamaindex', 'dspy', 'crewai', 'agno', 'langgraph'].map((name) => [name, 'openinference']),
  ),
}

/** These give their answer by calling a tool. */
const ANSWERS_BY_TOOL = ['smolagents', 'dspy']

const programs = Object.entries(PROGRAMS)
const namesWhere = (fits) => programs.filter(([, program]) => fits(program)).map(([name]) => name)
const runsOf = (traces) => traces.filter((trace) => trace.llm_calls > 0).sort((a, b) => b.llm_calls - a.llm_calls)

async function batchesOf(name: string) {
  const batches = []
  for await (const batch of readBatches(pathOf(name), { onProblem: expect.fail })) batches.push(batch)
  return batches
}

afterAll(() => realModels.close())

describe.each(namesWhere((program) => !program.tasks))('%s', (name) => {
  test('the looping run gives one loop, and both runs the right totals', async () => {
    const { findings, traces } = await analyzeFile(pathOf(name), { only: ['loop'], models: noModels })
    const runs = runsOf(traces)
    const withAnswer = (calls) => ({ ...totalsOf(calls), tool_calls: calls + Number(ANSWERS_BY_TOOL.includes(name)) })
    expect(runs).toMatchObject([withAnswer(5), withAnswer(3)])
    expect(kindsOf(findings)).toEqual(['loop/spinning'])
    expect(findings[0]).toMatchObject({ trace_id: runs[0].trace_id, severity: 'warning' })
    const [family] = name.split('-')
    expect(runs[0].dialects).toContain(DIALECTS[family] ?? family)
    expect(runs.map((run) => run.errors)).toEqual([0, 0])
  })

  test('that loop has all five calls, and nothing else is found', async () => {
    const { findings } = await analyzeFile(pathOf(name))
    expect(findings).toMatchObject([{ detector: 'loop', count: 5 }])
  })

  test('gives the same findings in reverse order and sent twice', async () => {
    const batches = await batchesOf(name)
    const reversed = batches
      .toReversed()
      .map(({ spans, logs }) => ({ spans: spans.toReversed(), logs: logs.toReversed() }))
    const options = { only: ['loop'], models: noModels }
    const { findings } = await analyzeBatches([...reversed, ...batches], options)
    expect(findings).toEqual((await analyzeBatches(batches, options)).findings)
  })
})

// The coding agents' spans are made from their logs, and one fixture's messages are cut on purpose.
test.each(namesWhere(({ tasks, file }) => !tasks && !file.includes('coding')).filter((name) => !name.endsWith('-cut')))(
  '%s gives the words of the user and of the model',
  async (name) => {
    const mapper = createMapper(mappingSchema.parse({}))
    const operations = [...groupByTrace(await batchesOf(name)).values()].flatMap((trace) => mapTrace(trace, mapper))
    const isByTool = ANSWERS_BY_TOOL.includes(name)
    const answerOf = ({ output }) =>
      isByTool ? JSON.parse(partsOf(output, 'tool_call')[0].arguments).answer : textOf(output)
    const last = operations.find((call) => call.kind === 'model' && answerOf(call) === 'I could not find order A-1042.')
    const asked = textOf(last.input.filter(({ role }) => role === 'user'))
    // Some put the task in a template of their own.
    expect(asked).toEqual(isByTool || name === 'crewai' ? expect.stringContaining(LOOPING) : LOOPING)
    expect(last.input.filter(({ role }) => role === 'tool')).toHaveLength(5)
    expect(last.finishReason ?? (isByTool ? 'tool_call' : 'stop')).toBe(isByTool ? 'tool_call' : 'stop')
    expect(operations.flatMap((operation) => operation.gaps ?? []).filter((gap) => gap !== 'redacted')).toEqual([])
  },
)

test.each(namesWhere((program) => program.withoutContent))(
  '%s without content is unknown, not a loop',
  async (name) => {
    const path = pathOf(`${name}-no-content`)
    const { findings, traces } = await analyzeFile(path)
    const { llm_calls, input_tokens, output_tokens } = totalsOf(5)
    // Haystack records usage only with the content.
    const usage = name === 'haystack' ? { input_tokens: null, cost_usd: null } : { input_tokens, output_tokens }
    expect(runsOf(traces)).toMatchObject([{ llm_calls, ...usage }])
    expect(runsOf(traces)[0].checks.loop).not.toBe('checked')
    expect(findings).toEqual([])
    expect(gunzipSync(readFileSync(path)).toString()).not.toContain('No order matches')
  },
)

test.each(namesWhere((program) => program.variant === 'team'))('%s blames the sub-agent alone', async (name) => {
  const { findings, trace } = await analyzeFile(pathOf(name))
  expect(trace).toMatchObject({ llm_calls: 8, tool_calls: 6, input_tokens: 9600 })
  expect(findings).toMatchObject([{ kind: 'spinning', agent: 'support', subject: 'lookup_order' }])
})

test.each(namesWhere((program) => program.tasks?.[0] === LONG))(
  '%s survives the limit of 128 attributes',
  async (name) => {
    const spans = (await batchesOf(name)).flatMap((batch) => batch.spans)
    expect(spans.filter((span) => span.droppedAttributesCount > 0).length).toBeGreaterThan(20)
    const { findings, trace } = await analyzeFile(pathOf(name))
    expect(trace).toMatchObject(totalsOf(40))
    expect(findings).toEqual([])
  },
)

test.each(namesWhere((program) => program.variant === 'state'))(
  '%s gives the state that its nodes change',
  async (name) => {
    const { alarms } = await analyzeFile(pathOf(name))
    expect(alarms).toMatchObject([{ detector: 'state_corruption', kind: 'type_drift', subject: 'total' }])
  },
)

test.each(namesWhere((program) => program.tasks?.[0] === PARALLEL))(
  '%s pairs each call with its own result',
  async (name) => {
    const { findings, traces, histories } = await analyzeFile(pathOf(name), { only: ['loop'], models: noModels })
    const [run] = runsOf(traces)
    expect(run).toMatchObject({ llm_calls: 2, tool_calls: 3 })
    const events = histories
      .flatMap((history) => [...history.lanesOf(run.trace_id)])
      .flatMap((lane) => lane.builder.events)
    const [{ step }] = events.filter(({ type }) => type === 'step')
    const orderIn = (text: string) => /B-\d+/.exec(text)?.[0]
    const pairs = step.calls.map((call) => [orderIn(call.arguments), orderIn(call.result)])
    expect(pairs).toEqual(['B-2001', 'B-2002', 'B-2003'].map((order) => [order, order]))
    expect(findings).toEqual([])
  },
)

test("a slow model's time is no pause, though Codex logs only when each call ended", async () => {
  const LATENCY_NS = 20_000_000_000n
  const logs = (await batchesOf('codex')).flatMap((batch) => batch.logs)
  let delayNs = 0n
  const slow = logs.map((log) => {
    if (log.attributes.has('input_token_count')) delayNs += LATENCY_NS
    return { ...log, observedTimeNs: log.observedTimeNs + delayNs }
  })
  const { findings } = await analyzeBatches([{ spans: [], logs: slow }], { only: ['loop'], models: noModels })
  expect(findings).toMatchObject([{ kind: 'spinning', count: 5 }])
})

test("a conversation's second trace does not count the history that it sends again", async () => {
  const { findings, traces } = await analyzeFile(pathOf('openinference-langgraph-conversation'))
  expect(traces).toMatchObject([
    { conversation_id: 'thread', ...totalsOf(3) },
    { conversation_id: 'thread', llm_calls: 1, tool_calls: 0 },
  ])
  expect(findings).toEqual([])
})

test('a pause for approval is neither a call nor an error', async () => {
  const { findings, traces } = await analyzeFile(pathOf('langgraph-js-approval'))
  const sum = (field) => traces.reduce((total, trace) => total + trace[field], 0)
  expect([traces.length, sum('llm_calls'), sum('tool_calls'), sum('errors')]).toEqual([4, 4, 3, 0])
  expect(findings).toEqual([])
})

test('serve joins logs to their spans whichever come first, and checks calls that are only logged', async () => {
  const serve = await startServe({ config: { models: { enabled: false } } })
  const recordsOf = async (name: string, signal: 'spans' | 'logs') =>
    (await batchesOf(name)).flatMap((batch) => batch[signal])
  await serve.send(await recordsOf('otel-openai', 'spans'))
  for (const name of ['otel-openai', 'semantic-kernel', 'codex', 'gemini-cli-traces']) {
    await serve.sendLogs(await recordsOf(name, 'logs'))
  }
  for (const name of ['semantic-kernel', 'gemini-cli-traces']) await serve.send(await recordsOf(name, 'spans'))
  const totals = 'SELECT toUInt32(sum(llm_calls)) AS calls, toUInt32(sum(tool_calls)) AS tools FROM traces'
  await eventually(async () => expect(await serve.query(totals)).toEqual([{ calls: 4 * 10, tools: 4 * 8 }]))
  expect(kindsOf(await serve.findings())).toEqual(Array(4).fill('loop/spinning'))
})

test("a framework's housekeeping traces are stored, but are no runs", async () => {
  const serve = await startServe({ config: { models: { enabled: false } } })
  const spans = (await batchesOf('autogen')).flatMap((batch) => batch.spans)
  const stored = new Set(spans.map(({ traceId }) => traceId)).size
  expect(stored).toBeGreaterThan(30)
  await serve.send(spans)
  await eventually(async () => expect(await serve.query('SELECT trace_id FROM traces')).toHaveLength(stored))
  expect((await apiOf(serve).get('/overview')).traces.traces).toBe(2)
})

test('every fixture has a program that captures it again', () => {
  const names = programs.flatMap(([name, { withoutContent }]) =>
    withoutContent ? [name, `${name}-no-content`] : [name],
  )
  expect(readdirSync(FOLDER).sort()).toEqual(names.map((name) => `${name}.jsonl.gz`).sort())
})
