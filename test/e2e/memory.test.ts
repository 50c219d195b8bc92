import { expect, test } from 'vitest'
import { startRecordingReceivers } from '../support/receivers.ts'
import { loopingRun } from '../support/runs.ts'
import { eventually, spanwatch, startServe } from '../support/serve.ts'
import { readMetric } from '../support/serve-process.ts'
import { loopOverTraces } from '../support/two-nodes.ts'

const models = { enabled: false }

test('a trace that is erased while serve holds it does not come back with a late span', async () => {
  const backend = await startRecordingReceivers()
  const serve = await startServe({ config: { models, forward: { url: backend.httpUrl, hold_seconds: 300 } } })
  const [erased, kept] = ['erased', 'kept'].map((seed) => loopingRun(3, { seed }))
  await serve.send([...erased.spans, ...kept.spans])
  await eventually(async () => expect(await serve.findings()).toHaveLength(2))

  expect(await spanwatch(['erase', erased.traceId, ...serve.storage])).toMatchObject({ code: 0 })
  await serve.send([erased, kept].map((run) => run.end().at(-1)))
  expect(await serve.stop()).toBe(0)

  expect(await serve.query('SELECT trace_id FROM all_findings')).toEqual([{ trace_id: kept.traceId }])
  expect(await serve.query('SELECT spans FROM traces ORDER BY spans')).toEqual([{ spans: 1 }, { spans: 7 }])
  expect(backend.got.spans.filter(({ traceId }) => traceId === erased.traceId)).toHaveLength(1)
  expect(backend.got.spans).toHaveLength(9)
})

test('idle histories leave memory and come back, but an endless conversation does not', async () => {
  const pipeline = { idle_seconds: 1, ended_seconds: 1, max_conversation_traces: 4 }
  const serve = await startServe({ config: { models, pipeline } })
  const tracesInMemory = () => readMetric(serve.pageUrl, 'spanwatch_history_traces')
  const run = loopingRun(3).spans
  const endless = loopOverTraces('everyone', 9)
  await serve.send([...run.slice(0, 4), ...endless.slice(0, 15)])
  await eventually(async () =>
    expect(await serve.findings()).toMatchObject([{ conversation_id: 'everyone', count: 5 }]),
  )
  await eventually(async () => expect(await tracesInMemory()).toBe(0))

  await serve.send([...run.slice(4), ...endless.slice(15)])
  await serve.stop()
  const loops = await serve.query("SELECT conversation_id, count FROM findings WHERE detector = 'loop' ORDER BY count")
  expect(loops).toEqual([
    { conversation_id: null, count: 3 },
    { conversation_id: 'everyone', count: 5 },
  ])
  expect(await serve.query("SELECT count() AS n FROM traces WHERE conversation_id = 'everyone'")).toEqual([{ n: 9 }])
  expect(serve.output.stderr).toContain('too long to check as one')
})
