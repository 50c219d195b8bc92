import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { encodeTracesJson } from '../../src/otlp/json/encode.ts'
import { workerFor } from '../../src/server/workers/holdings.ts'
import { apiOf, call } from '../support/api.ts'
import { range } from '../support/loops.ts'
import { plugin } from '../support/plugins.ts'
import { startRecordingReceivers } from '../support/receivers.ts'
import { byId, loopingRun, settled } from '../support/runs.ts'
import { Script } from '../support/script.ts'
import { eventually, jsonLines, spanwatch, startServe, temporaryFile } from '../support/serve.ts'

const models = { enabled: false }
const verdictOn = (serve, { traceId }) => apiOf(serve).get(`/traces/${traceId}/verdict?wait_ms=30000`)

/** A plugin that runs `body` at each call of the tool `poison`. `isFirst()` is true once, in any thread. */
function onPoison(body) {
  const log = JSON.stringify(temporaryFile('times', ''))
  const isFirst = `const isFirst = () => (appendFileSync(${log}, '.'), readFileSync(${log}, 'utf8') === '.')`
  const onOperation = `onOperation(at) { ${isFirst}; if (at.toolName === 'poison') { ${body} } }`
  return { path: plugin('frail', `{ scope: 'run', tier: 'text', start: () => ({ ${onOperation} }) }`), log }
}

const poisoned = () => loopingRun(3, { seed: 'poisoned' }).call('poison', {}, 'Done.')

/** A loop that shows only across the traces. With `isNamedLate`, only each trace's root names the conversation. */
function conversation(id, isNamedLate) {
  const script = new Script({ seed: id, conversation: id })
  for (const _ of range(4)) script.call('get_order', { id: 8 }, 'open').say('It is open.').nextTrace()
  const spans = script.end()
  for (const span of spans) if (isNamedLate && span.parentSpanId) span.attributes.delete('gen_ai.conversation.id')
  return spans
}

test('three workers find what analyze finds, in conversations whose traces start at different workers', async () => {
  const runs = range(6).flatMap((at) => [
    conversation(`talk ${at}`, at % 2 === 0),
    loopingRun(3, { seed: `loop ${at}` }).end(),
  ])
  const spans = runs.flat()
  const input = temporaryFile('spans.json', encodeTracesJson(spans))
  const { stdout } = await spanwatch(['analyze', input, '--format', 'jsonl'], {
    env: { SPANWATCH_MODELS_ENABLED: 'false' },
  })
  const expected = jsonLines(stdout).filter(({ type }) => type === 'finding')
  expect(expected.filter(({ detector }) => detector === 'loop')).toHaveLength(12)
  expect(new Set(runs[0].map(({ traceId }) => workerFor(traceId, 3))).size).toBeGreaterThan(1)

  const backend = await startRecordingReceivers()
  const forward = { url: backend.httpUrl, hold_seconds: 0.1 }
  // Runs leave memory at once, so late spans go to a worker that does not own their conversation.
  const serve = await startServe({
    config: { models, forward, pipeline: { workers: 3, idle_seconds: 0.01, ended_seconds: 0.01 } },
  })
  for (const at of range(Math.max(...runs.map(({ length }) => length))))
    await Promise.all([
      serve.send(runs.flatMap((run) => run[at] ?? [])),
      serve.send(runs.flatMap((run) => run[at - 3] ?? [])),
    ])
  for (const traceId of new Set(spans.map((span) => span.traceId)))
    expect(await verdictOn(serve, { traceId })).toMatchObject({ complete: true })

  expect((await serve.findings()).map(settled).sort(byId)).toEqual(expected.map(settled).sort(byId))
  const timesSent = ({ spanId }) => backend.got.spans.filter((other) => other.spanId === spanId).length
  await eventually(() => expect(spans.map(timesSent)).toEqual(spans.map(() => 1)))
  expect(serve.output.stderr).not.toContain('error')
})

test("a trace's verdict waits for the earlier turns of its conversation, even behind a busy worker", async () => {
  const { path } = onPoison('Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3000)')
  const slow = new Script({ seed: 'slow' }).tool('poison', {}, 'Done.')
  const busy = workerFor(slow.traceId, 2)
  const turnsOf = (id) => [...new Set(conversation(id).map(({ traceId }) => traceId))].slice(0, 3)
  const id = range(200)
    .map((at) => `talk ${at}`)
    .find((each) => [each, ...turnsOf(each)].every((key, at) => (workerFor(key, 2) === busy) === (at === 1)))
  const turns = turnsOf(id)
  const serve = await startServe({ config: { models, plugins: [path], pipeline: { workers: 2 } } })
  await serve.send(slow.end())
  await serve.send(conversation(id).filter(({ traceId }) => turns.includes(traceId)))
  expect(await verdictOn(serve, { traceId: turns[2] })).toMatchObject({ verdict: 'warning', complete: true })
})

test('a call that was let through still counts when its trace moves to the worker of its conversation', async () => {
  const scriptFor = (at) => new Script({ seed: `refund ${at}`, conversation: 'refunds' })
  const script = range(20)
    .map(scriptFor)
    .find(({ traceId }) => workerFor(traceId, 2) !== workerFor('refunds', 2))
  const serve = await startServe({ config: { models, pipeline: { workers: 2 } } })
  const ask = async (call_id) => {
    const body = { tool: 'issue_refund', arguments: { order: 8 }, call_id, wait_ms: 150 }
    return (await call(`${serve.pageUrl}/api/v1/traces/${script.traceId}/ask`, { method: 'POST', body })).json
  }
  await eventually(async () => expect(await ask('first')).toMatchObject({ allowed: true }))
  await serve.send(script.span('start', { 'gen_ai.conversation.id': 'refunds' }).spans)
  await verdictOn(serve, script)
  await eventually(async () => expect(await ask('second')).toMatchObject({ objection: { detector: 'tool_use' } }))
})

test('a worker that dies is replaced, and its runs are checked from where they were', async () => {
  const { path } = onPoison('if (isFirst()) process.exit(3)')
  const serve = await startServe({ config: { models, plugins: [path], pipeline: { workers: 1 } } })
  const [open, run] = [loopingRun(3, { seed: 'open' }), poisoned()]
  await serve.send(open.spans.slice(0, 3))
  await verdictOn(serve, open)
  await serve.send(run.end())
  await serve.send(open.end().slice(3))

  for (const each of [open, run])
    expect(await verdictOn(serve, each)).toMatchObject({ verdict: 'warning', complete: true })
  expect(serve.output.stderr).toContain('A worker thread is replaced')
  expect(await serve.query('SELECT * FROM set_aside')).toEqual([])
})

test('while a worker hangs, senders and questions are answered, and then it is replaced', async () => {
  const { path, log } = onPoison('if (isFirst()) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0)')
  const pipeline = { workers: 1, hung_after_seconds: 12 }
  const serve = await startServe({ config: { models, plugins: [path], pipeline } })
  const [run, other] = [poisoned(), loopingRun()]
  await serve.send(run.end())
  await eventually(() => expect(readFileSync(JSON.parse(log), 'utf8')).toBe('.'))
  await serve.send(other.end())
  const body = { tool: 'issue_refund', arguments: {}, wait_ms: 50 }
  const answer = await call(`${serve.pageUrl}/api/v1/traces/${'a'.repeat(32)}/ask`, { method: 'POST', body })
  expect(answer.json).toMatchObject({ allowed: false, complete: false })
  expect(serve.output.stderr).not.toContain('is replaced')

  for (const each of [run, other])
    await eventually(async () => expect(await verdictOn(serve, each)).toMatchObject({ verdict: 'warning' }))
  expect(serve.output.stderr).toContain('pipeline.hung_after_seconds')
})

test('a trace that brings down two workers is set aside and forwarded, and costs no other', async () => {
  const { path } = onPoison('process.exit(3)')
  const backend = await startRecordingReceivers()
  const forward = { url: backend.httpUrl, hold_seconds: 0.1 }
  const serve = await startServe({ config: { models, forward, plugins: [path], pipeline: { workers: 1 } } })
  const [run, other] = [poisoned(), loopingRun()]
  const [spans, others] = [run.end(), other.end()]
  await serve.send([...spans.slice(0, -1), ...others])
  await eventually(async () => expect(await verdictOn(serve, other)).toMatchObject({ verdict: 'warning' }))
  await serve.send(spans.slice(-1))

  const reason = expect.stringContaining('brought down two worker threads')
  expect(await verdictOn(serve, run)).toMatchObject({ verdict: 'unknown', reason })
  expect(await serve.query('SELECT DISTINCT trace_id FROM set_aside')).toEqual([{ trace_id: run.traceId }])
  await eventually(() =>
    expect(backend.got.spans.map(({ spanId }) => spanId)).toEqual(
      expect.arrayContaining([...spans, ...others].map(({ spanId }) => spanId)),
    ),
  )
  expect(await serve.stop()).toBe(0)
})
