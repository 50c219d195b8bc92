import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { readBatches } from '../../src/otlp/files/read.ts'
import { packagePath } from '../../src/support/paths.ts'
import { collect } from '../store/samples.ts'
import { apiOf } from '../support/api.ts'
import { plainLog } from '../support/otlp-arbitraries.ts'
import { loopingRun } from '../support/runs.ts'
import { eventually, spanwatch, startServe } from '../support/serve.ts'

const config = { models: { enabled: false } }

test("erasing takes the coding agents' log records, though they bear no trace id", async () => {
  const serve = await startServe({ config })
  for (const name of ['codex', 'gemini-cli']) {
    const path = packagePath(`test/fixtures/frameworks/${name}.jsonl.gz`)
    for (const { logs } of await collect(readBatches(path, { onProblem: expect.fail }))) await serve.sendLogs(logs)
  }
  await serve.sendLogs([{ ...plainLog('of another program'), traceId: '' }])
  const traces = await eventually(async () => {
    const rows = await serve.query('SELECT trace_id, conversation_id, service FROM traces')
    // Traces are summed up a round at a time, so one of each service is not yet all of them.
    expect(await serve.query('SELECT DISTINCT TraceId FROM otel_traces')).toHaveLength(rows.length)
    expect(new Set(rows.map(({ service }) => service)).size).toBe(2)
    return rows
  })
  const prompts = () => serve.query("SELECT ServiceName FROM otel_logs WHERE LogAttributes['prompt'] != ''")
  const erase = async (...args) =>
    expect(await spanwatch(['erase', ...args, ...serve.storage])).toMatchObject({ code: 0 })
  expect((await prompts()).length).toBeGreaterThan(1)

  await erase(...traces.map(({ trace_id }) => trace_id))
  expect(await prompts()).toEqual([])
  // What belongs to no prompt, such as a session's settings, goes with the conversation.
  await erase('--conversation', ...new Set(traces.map(({ conversation_id }) => conversation_id)))
  expect(await serve.query('SELECT Body FROM otel_logs')).toEqual([{ Body: 'of another program' }])
})

test('a trace that is erased while it goes on is summed up from what is left of it', async () => {
  const serve = await startServe({ config })
  const run = loopingRun(60)
  await serve.send(run.spans)
  await eventually(async () => expect(await serve.findings()).not.toEqual([]))
  let sent = 0
  const sendOne = () => serve.send(run.tool('read', { page: ++sent }, `Page ${sent}.`).spans.slice(-1))
  let isErasing = true
  const erasing = spanwatch(['erase', run.traceId, ...serve.storage]).finally(() => {
    isErasing = false
  })
  for (; isErasing; await sleep(50)) await sendOne()
  expect(await erasing).toMatchObject({ stderr: '', code: 0 })
  await sendOne()

  await eventually(async () => {
    const [{ spans }] = await serve.query('SELECT count() AS spans FROM otel_traces')
    expect(await apiOf(serve).get(`/traces/${run.traceId}/verdict`)).toMatchObject({ spans, findings: [] })
  })
  expect(await serve.query("SELECT id FROM all_findings WHERE detector = 'loop'")).toEqual([])
})
