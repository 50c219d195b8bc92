import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { reportServices } from '../src/cli/doctor/services.ts'
import { packagePath } from '../src/support/paths.ts'
import { noModels, setupFor } from './support/analyze.ts'
import { startRecordingReceivers } from './support/receivers.ts'
import { attributes, makeSpan, resourceOf, Script } from './support/script.ts'
import { eventually, spanwatch, startServe, temporaryFile, temporaryFolder } from './support/serve.ts'

const NO_MODELS = { models: { enabled: false } }
const fixture = (name: string) => packagePath(`test/fixtures/frameworks/${name}.jsonl.gz`)

/** The report is on one line, whatever the wrapping. */
async function doctor(args: string[], config: object = NO_MODELS, cwd = temporaryFolder()) {
  const { code, stdout } = await spanwatch(['doctor', '--config', temporaryFile('spanwatch.yaml', config), ...args], {
    cwd,
  })
  return { code, report: stdout.replace(/\s+/g, ' ') }
}

test("names a service's dialect, its switch for content and what cannot run, and creates nothing", async () => {
  const cwd = temporaryFolder()
  const { code, report } = await doctor([fixture('openllmetry-no-content')], {}, cwd)
  expect(report).toContain('ok models')
  expect(report).toContain('Service shop ok dialect openllmetry: 6 model calls and 5 tool spans in 1 trace')
  expect(report).toContain('warning content It is missing from 11 of 11 calls: set TRACELOOP_TRACE_CONTENT=true.')
  expect(report).toContain('ok cost It can run.')
  expect(report).toContain('- prompt_injection It needs')
  expect(code).toBe(0)
  expect(existsSync(join(cwd, '.spanwatch'))).toBe(false)
})

test('names the limits that cost content', async () => {
  const { report } = await doctor([fixture('pydantic-ai-cut'), fixture('openllmetry-0.47-long')])
  expect(report).toContain('OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT')
  expect(report).toContain('OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT')
})

test.each(['autogen', 'mcp', 'mastra', 'smolagents', 'langgraph-js-approval'])(
  'asks nothing of %s, whose results are all there, in spans or in messages',
  async (name) => {
    const { report } = await doctor([fixture(name)])
    expect(report).toContain('ok content It is captured. ok tool results They pair up')
  },
)

test.each([
  ['haystack', 'HAYSTACK_CONTENT_TRACING_ENABLED'],
  ['litellm-own-span', 'turn_off_message_logging'],
  ['otel-openai', 'CAPTURE_MESSAGE_CONTENT'],
  ['llamaindex', 'OPENINFERENCE_HIDE_'],
])("names %s's own switch, and no other's", async (name, own) => {
  const { report } = await doctor([fixture(`${name}-no-content`)])
  expect(report).toMatch(new RegExp(`warning content It is missing from \\d+ of \\d+ calls: [^:]*${own}`))
  expect(report).not.toContain('TRACELOOP')
})

async function diagnose(spans) {
  const [[, report]] = await reportServices([{ spans, logs: [] }], setupFor({ models: noModels }))
  return report
    .diagnoses()
    .map(({ status, subject, text }) => `${status} ${subject}: ${text}`)
    .join('\n')
}

test('an empty answer is content, and one call without any does not mean that capture is off', async () => {
  const script = () => new Script().user('Go.').say('')
  expect(await diagnose(script().end())).toContain('ok content')
  const report = await diagnose(script().span('chat', { 'gen_ai.operation.name': 'chat' }).end())
  expect(report).toContain('warning content: It is missing from 1 of 2 calls: capture is on')
})

test('tells of calls that nothing answers, and of tool spans that fit no call', async () => {
  const lost = new Script()
    .user('Go.')
    .calls([{ name: 'find', args: {}, ran: false }])
    .say('Done.')
  expect(await diagnose(lost.end())).toContain('warning tool results: No span or later message answers 1 of the 1 call')
  const misnamed = new Script({ toolSpans: false })
    .call('find', {}, '1')
    .span('execute_tool', { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'Dispatcher' })
    .say('Done.')
  expect(await diagnose(misnamed.end())).toContain(
    'warning tool results: No call that a model asked for fits 1 tool span',
  )
})

test('looks at what a running serve has stored', async () => {
  const serve = await startServe({ config: NO_MODELS })
  const call = attributes({ 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'gpt-4o' })
  await serve.send([
    makeSpan({ resource: resourceOf({ 'service.name': 'bot\u001b[2J' }), attributes: call }),
    makeSpan({ resource: resourceOf({ 'service.name': 'web' }), traceId: 'b'.repeat(32) }),
  ])
  await eventually(async () => expect(await serve.query('SELECT trace_id FROM traces')).toHaveLength(2))
  const { code, report } = await doctor(serve.storage)
  expect(report).toContain('ok storage')
  expect(report).toContain('Service bot\\u001b[2J ok dialect otel-genai')
  expect(report).toContain('warning usage')
  expect(report).toContain('Service web - dialect No model or tool calls among 1 span.')
  expect(code).toBe(0)
})

test('tries each destination with an empty export', async () => {
  const { grpcUrl, httpUrl, got } = await startRecordingReceivers()
  const forward = { logs: { url: httpUrl, protocol: 'http/json' }, metrics: { url: `${httpUrl}/wrong` } }
  const { code, report } = await doctor(['--forward', grpcUrl], { ...NO_MODELS, forward })
  expect(report).toMatch(/ok forward \S+ takes traces\. ok forward.logs \S+ takes logs\. failed forward.metrics/)
  expect([code, got.spans, got.logs]).toEqual([1, [], []])
})

test.each([
  ['config', () => ({ maping: {} }), 'Did you mean "mapping"?'],
  ['storage', () => ({ ...NO_MODELS, data: join(temporaryFile('file', ''), 'data') }), 'is not a directory'],
  ['models', () => ({ models: { embedding_model: temporaryFolder() } }), 'could not be loaded'],
])('a fault in the %s fails the check', async (subject, config, cause) => {
  const { code, report } = await doctor([], config())
  expect(report).toContain(`failed ${subject}`)
  expect(report).toContain(cause)
  expect(code).toBe(1)
})
