import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openStore } from '../../src/store/index.ts'
import { analyzeSpans } from '../support/analyze.ts'
import { apiOf } from '../support/api.ts'
import { range } from '../support/loops.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { Script } from '../support/script.ts'
import { eventually, spanwatch, startServe, temporaryFolder } from '../support/serve.ts'

test('the API groups problems, shows runs, and keeps marks and mutes', async () => {
  const config = { models: { enabled: false } }
  const serve = await startServe({ config })
  const api = apiOf(serve)
  const verdictOn = (run, on = api) => on.get(`/traces/${run.traceId}/verdict?wait_ms=30000`)
  expect(await api.get('/overview')).toMatchObject({ latest_trace_time: null, problems: [] })

  const service = "it's \\ a {shop:String}"
  const loops = range(20).map((index) => loopingRun(3, { seed: `loop ${index}`, service }))
  const chat = healthyRun({ conversation: 'chat' }).nextTrace().user('And the toaster?')
  chat.agent('buyer', (buyer) => buyer.call('order', { id: 3 }, undefined, { error: 'Sold out.' }))
  await serve.send([...loops.flatMap((run) => run.end()), ...chat.end()])
  for (const run of [...loops, chat]) await verdictOn(run)

  const overview = await api.get('/overview')
  expect(overview).toMatchObject({
    traces: { traces: 22 },
    findings: { findings: 20, warning: 20, wasted_tokens: 20 * 7400 },
    problems: [{ detector: 'loop', kind: 'spinning', service, subject: 'search_orders', traces: 20 }],
    agents: [{ service, agent: 'agent', findings: 20 }],
    tools: [{ subject: 'search_orders' }],
  })
  expect(overview.timeline.reduce((sum, { warning }) => sum + warning, 0)).toBe(20)
  expect((await api.get(`/findings?service=${encodeURIComponent(service)}&limit=7`)).findings).toHaveLength(7)
  expect((await api.get(`/findings?service=${encodeURIComponent("' OR 1=1 --")}`)).findings).toEqual([])
  for (const query of ['since=yesterday', 'severity=bad', 'limit=0', 'sql=SELECT 1'])
    expect((await api.send(`/findings?${encodeURI(query)}`)).status, query).toBe(400)

  // A conversation is one run, and its agents count their own steps.
  expect((await api.get(`/runs/${chat.traceId}`)).traces).toHaveLength(2)
  const { steps } = await api.get(`/runs/${chat.traceId}/steps`)
  expect(steps.map(({ agent, number, name, failed }) => [agent, number, name, failed])).toEqual([
    ['agent', 1, 'find_product', false],
    ['agent', 2, 'check_stock', false],
    ['agent', 3, 'gpt-4o', false],
    ['buyer', 1, 'order', true],
  ])
  expect((await api.get(`/runs/${chat.traceId}/texts?span_id=${steps[3].span_ids[1]}`)).texts).toMatchObject([
    { role: 'arguments', name: 'order', text: '{"id":3}' },
    { role: 'error', text: 'Sold out.' },
  ])

  // A run that is being watched grows, shows a call that still waits, and goes when it is erased.
  const growing = new Script({ seed: 'growing' }).call('a', {}, 'one').call('b', {}, 'two')
  const outputs = async (spans) => {
    await serve.send(spans)
    await verdictOn(growing)
    return (await api.get(`/runs/${growing.traceId}/steps`)).steps.map(({ output }) => output)
  }
  expect(await outputs(growing.spans.slice(0, 3))).toEqual(['one', null])
  expect(await outputs(growing.spans.slice(3))).toEqual(['one', 'two'])
  expect(await spanwatch(['erase', growing.traceId, ...serve.storage])).toMatchObject({ code: 0 })
  expect((await api.send(`/runs/${growing.traceId}/steps`)).status).toBe(404)

  const [first, second] = (await api.get('/findings')).findings
  await api.put(`/findings/${first.id}/mark`, { verdict: 'wrong', note: 'It was polling.' })
  expect((await api.get('/overview')).findings.findings).toBe(19)
  expect(await api.put(`/findings/${first.id}/mark`, { mute: true })).toMatchObject({ verdict: 'wrong', mute: true })
  expect((await api.get('/overview')).findings.findings).toBe(0)
  expect((await api.send('/findings/nothing/mark', { method: 'PUT', body: {} })).status).toBe(404)
  expect((await api.send(`/findings/${first.id}/mark`, { method: 'PUT', body: { verdict: 'so-so' } })).status).toBe(400)
  await serve.stop()

  // The mute outlasts a restart. Its findings are stored, and alert nobody.
  const again = await startServe({ config, storage: serve.storage })
  const next = apiOf(again)
  const events = await next.listen()
  const [quiet, loud] = ['quiet', 'loud'].map((seed) => loopingRun(3, { seed, service }))
  await again.send(quiet.end())
  expect(await verdictOn(quiet, next)).toMatchObject({ verdict: 'healthy', findings: [], muted: 1 })
  expect((await next.get(`/findings?trace_id=${quiet.traceId}&dismissed=true`)).findings).toMatchObject([
    { muted: true },
  ])
  await next.put(`/findings/${second.id}/mark`, { mute: false })
  expect(await next.get('/mutes')).toEqual({ mutes: [] })
  await again.send(loud.end())
  await eventually(() => expect(events.map(({ trace_id }) => trace_id)).toEqual([loud.traceId]))
  await eventually(() => expect(again.output.stdout.match(/loop\/spinning/g)).toHaveLength(1))
})

test('waste is counted once where findings overlap, and storage says when it refuses writes', async () => {
  const data = join(temporaryFolder(), 'data')
  const store = await openStore({ data, role: 'owner' })
  try {
    const [model] = (await analyzeSpans(loopingRun().end(), { only: ['loop'] })).alarms
    const at = (second) => new Date(Date.UTC(2026, 0, 1, 0, 0, second)).toISOString()
    const rows = [
      // Two loops, inside one stretch of stagnation that reports less than they do together.
      ['loop', 'a', 0, 10, 2],
      ['loop', 'a', 20, 30, 2],
      ['stagnation', 'a', 5, 25, 3],
      // Another agent at the same time, and the first one later.
      ['stagnation', 'b', 5, 25, 10],
      ['stagnation', 'a', 40, 50, 100],
    ]
    await store.findings.write(
      rows.map(([detector, agent, from, to, usd], index) => ({
        ...model,
        ...{ id: `f${index}`, detector, agent, onset_time: at(from), time: at(to), last_time: at(to) },
        ...{ wasted_usd: usd, wasted_tokens: usd * 1000 },
      })),
    )
    expect(await store.overviews.totals({})).toMatchObject({ findings: 5, wasted_usd: 114, wasted_tokens: 114_000 })
    expect(await store.overviews.totals({ detector: 'stagnation' })).toMatchObject({ wasted_usd: 113 })

    const table = `${store.database.name}.sw_checkpoints`
    expect(await store.isWritable()).toBe(true)
    await store.database.engine.command(`ALTER TABLE ${table} ADD CONSTRAINT refuse CHECK name = ''`)
    await expect(store.checkpoints.set('a', 1)).rejects.toThrow()
    expect(await store.isWritable()).toBe(false)
    await store.database.engine.command(`ALTER TABLE ${table} DROP CONSTRAINT refuse`)
    await eventually(async () => expect(await store.isWritable()).toBe(true))
  } finally {
    await store.close()
  }
})
