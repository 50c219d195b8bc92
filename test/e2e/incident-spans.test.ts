import { expect, test } from 'vitest'
import { isIncidentSpan, startBackend, withoutIncidents } from '../support/backend.ts'
import { loopingRun } from '../support/runs.ts'
import { Script } from '../support/script.ts'
import { eventually, startServe } from '../support/serve.ts'

async function start(forward = {}, more = {}) {
  const backend = await startBackend()
  const config = { models: { enabled: false }, forward: { url: backend.url, hold_seconds: 0, ...forward }, ...more }
  const incidents = () => backend.taken.filter(isIncidentSpan)
  const awaitIncidents = (count) => eventually(() => expect(incidents()).toHaveLength(count))
  return { backend, config, incidents, awaitIncidents, serve: await startServe({ config }) }
}

const search = (script, rounds) => {
  for (let round = 0; round < rounds; round++) script.call('search_orders', { id: 7 }, 'No results.')
  return script
}

test('an incident gets one span from its onset to its end, under the agent that had it', async () => {
  const page = { public_url: 'https://ops.example.com/agents' }
  const { serve, incidents, awaitIncidents } = await start({}, { page })
  const spans = new Script()
    .user('Where is order 7?')
    .agent('clerk', (clerk) => search(clerk.user('Find it.').call('sign_in', {}, 'Welcome.'), 6).say('I found none.'))
    .end()
  for (const span of spans) await serve.send([span])
  await awaitIncidents(1)
  const [finding] = await serve.findings()
  await serve.stop()

  expect(incidents()).toMatchObject([
    {
      name: 'loop/spinning',
      parentSpanId: spans.at(-2).spanId,
      startNs: spans[2].startNs,
      endNs: spans[13].endNs,
      statusCode: 2,
      resource: spans[0].resource,
      events: [{ name: 'gen_ai.evaluation.result' }],
    },
  ])
  const [{ attributes, events }] = incidents()
  expect(Object.fromEntries(attributes)).toMatchObject({
    'spanwatch.finding.severity': 'critical',
    'spanwatch.finding.count': 6n,
    'spanwatch.finding.url': `https://ops.example.com/agents/?trace=${finding.trace_id}&finding=${finding.id}`,
  })
  expect(Object.fromEntries(events[0].attributes)).toEqual({
    'gen_ai.evaluation.name': 'loop/spinning',
    'gen_ai.evaluation.score.label': 'critical',
    'gen_ai.evaluation.explanation': finding.message,
  })
})

test('in an open trace it is sent after a pause, then what is added, and then its retraction', async () => {
  const overrides = [{ agent: 'poller', detectors: { loop: { enabled: false }, doom_loop: { enabled: false } } }]
  const { serve, incidents, awaitIncidents } = await start({ incident_quiet_seconds: 1 }, { overrides })
  const script = loopingRun(3, { agent: 'poller' })
  const { spans } = script
  await serve.send(spans)
  await awaitIncidents(1)
  await serve.send(search(script, 1).spans)
  await awaitIncidents(2)
  await serve.send(script.end())
  await awaitIncidents(3)
  await serve.stop()

  const parentSpanId = spans.at(-1).spanId
  expect(incidents()).toMatchObject([
    { name: 'loop/spinning', parentSpanId, startNs: spans[0].startNs, endNs: spans[5].endNs, statusCode: 0 },
    { name: 'loop/spinning', parentSpanId, startNs: spans[5].endNs, endNs: spans[7].endNs },
    { name: 'retracted: loop/spinning', parentSpanId, startNs: spans[0].startNs, endNs: spans[7].endNs },
  ])
  expect(incidents()[2].events[0].attributes.get('gen_ai.evaluation.score.label')).toBe('retracted')
  expect(incidents()[0].attributes.get('spanwatch.finding.url')).toContain(`${serve.pageUrl}/?trace=`)
})

test('an incident that waits outlasts a crash, and one that was sent is not sent again', async () => {
  const { serve, config, backend, incidents, awaitIncidents } = await start({ incident_quiet_seconds: 3600 })
  const [ended, open] = [loopingRun(3, { seed: 'ended' }).end(), loopingRun(3, { seed: 'open' }).spans]
  await serve.send([...open, ...ended])
  await awaitIncidents(1)
  await eventually(async () => expect(await serve.metrics()).toContain('spanwatch_forward_backlog{signal="traces"} 0'))
  await serve.stop('SIGKILL')
  const forward = { ...config.forward, incident_quiet_seconds: 0 }
  const second = await startServe({ storage: serve.storage, config: { ...config, forward } })
  await eventually(() => expect(incidents().map(({ traceId }) => traceId)).toContain(open[0].traceId))
  await second.stop()
  expect(new Set(incidents().map(({ spanId }) => spanId)).size).toBe(2)
  expect(new Set(withoutIncidents(backend.taken).map(({ spanId }) => spanId)).size).toBe(13)
})

test('an incident that has moved on to a later turn while it waits outlasts a crash', async () => {
  const { serve, config, incidents } = await start({ hold_seconds: 300, mode: 'findings' })
  const script = search(new Script({ conversation: 'chat' }).user('Where is order 7?'), 1).nextTrace()
  search(script, 2).nextTrace()
  const grow = async () => {
    const { traceId } = script
    await serve.send(search(script, 1).nextTrace().spans)
    await eventually(async () => expect(await serve.findings()).toMatchObject([{ last_trace_id: traceId }]))
    return traceId
  }
  await grow()
  const lastTraceId = await grow()
  await serve.stop('SIGKILL')
  expect(incidents()).toEqual([])

  const forward = { ...config.forward, hold_seconds: 0 }
  const second = await startServe({ storage: serve.storage, config: { ...config, forward } })
  const [{ trace_id }] = await second.findings()
  await second.stop()
  expect(incidents().map(({ traceId }) => traceId)).toEqual([trace_id, lastTraceId])
})

test('an incident that spans the turns of a conversation stays within the root of its trace', async () => {
  const { serve, incidents } = await start()
  const script = search(new Script({ conversation: 'chat' }).user('Where is order 7?'), 2).nextTrace()
  const spans = search(script, 2).end()
  await serve.send(spans)
  await serve.stop()
  const root = spans.at(-1)
  expect(incidents()).toMatchObject([
    { traceId: root.traceId, parentSpanId: root.spanId, startNs: root.startNs, endNs: spans.at(-2).endNs },
  ])
})

test('incident_spans: false sends none', async () => {
  const { serve, backend } = await start({ incident_spans: false })
  await serve.send(loopingRun().end())
  await serve.stop()
  expect(backend.taken).toHaveLength(7)
})
