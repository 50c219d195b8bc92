import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { openStore } from '../../src/store/index.ts'
import { sampleFinding, traceIdOf } from '../store/samples.ts'
import { apiOf } from '../support/api.ts'
import { range } from '../support/loops.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { Script } from '../support/script.ts'
import { startServe, temporaryFolder } from '../support/serve.ts'

test('the worst problem is the most severe, and then the one that recurs and costs most', async () => {
  const store = await openStore({ data: join(temporaryFolder(), 'data'), role: 'owner' })
  onTestFinished(() => store.close())
  const groups = [
    ['mixed', 'critical', 1, 0.002],
    ['mixed', 'warning', 1, 0.002],
    ['recurring', 'critical', 10, 1.376],
    ['costly', 'critical', 1, 50],
    ['frequent', 'warning', 200, 0],
    ['rare', 'warning', 1, 0.5],
  ]
  await store.findings.write(
    groups.flatMap(([subject, severity, runs, wasted_usd]) =>
      range(runs).map((at) => {
        const name = `${subject} ${severity} ${at}`
        return sampleFinding(name, traceIdOf(name), { subject, severity, wasted_usd })
      }),
    ),
  )
  const problems = await store.overviews.problems({}, 10)
  expect(problems.map(({ subject }) => subject)).toEqual(['costly', 'recurring', 'mixed', 'frequent', 'rare'])
})

test('runs are narrowed by any agent that took part, by a tool, and by text as it is', async () => {
  const serve = await startServe({ config: { models: { enabled: false } } })
  const api = apiOf(serve)
  const team = new Script({ seed: 'team', usage: [1000, 10] })
    .user("100% of O'Brien's ÄPFEL \\ please")
    .say('I will ask the buyer.')
    .agent('buyer', (buyer) => buyer.user('Buy them.').say('Bought.'))
  const scripts = { team, loop: loopingRun(), healthy: healthyRun({ service: 'shop' }) }
  for (const script of Object.values(scripts)) {
    await serve.send(script.say('Done.').end())
    await api.get(`/traces/${script.traceId}/verdict?wait_ms=30000`)
  }
  const found = async (query) => {
    const { runs, total } = await api.get(`/runs?${new URLSearchParams(query)}`)
    expect(total).toBe(runs.length)
    return runs.map(({ trace_id }) => Object.keys(scripts).find((name) => scripts[name].traceId === trace_id))
  }

  expect(await found({ agent: 'buyer' })).toEqual(['team'])
  expect((await api.get('/overview?agent=buyer')).traces).toMatchObject({ traces: 1, cost_usd: expect.closeTo(0.0078) })
  expect(await found({ subject: 'search_orders' })).toEqual(['loop'])
  expect((await api.get('/overview?subject=search_orders')).traces.traces).toBe(1)
  expect(await found({ q: "% of o'brien's äpfel \\" })).toEqual(['team'])
  expect(await found({ q: 'same result' })).toEqual(['loop'])
  expect(await found({ sort: 'cost', order: 'asc' })).toEqual(['healthy', 'team', 'loop'])
  for (const sort of ['findings', 'steps', 'duration']) expect((await found({ sort }))[0], sort).toBe('loop')
  expect(await api.get('/runs?limit=1&offset=7')).toEqual({ runs: [], total: 3 })
  expect((await api.send('/runs?sort=trace_id')).status).toBe(400)
  expect(await api.get('/choices?service=test-service')).toMatchObject({
    services: ['shop', 'test-service'],
    agents: ['agent', 'buyer'],
    dimensions: { model: ['gpt-4o'] },
  })

  const [finding] = (await api.get('/findings')).findings
  await api.put(`/findings/${finding.id}/mark`, { verdict: 'wrong' })
  expect(await found({ detector: 'loop' })).toEqual([])
  expect((await api.get('/runs?detector=loop&dismissed=true')).runs).toMatchObject([{ findings: 0, dismissed: 1 }])
})
