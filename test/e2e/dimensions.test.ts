import { readdirSync } from 'node:fs'
import { expect, test } from 'vitest'
import { readBatches } from '../../src/otlp/files/read.ts'
import { packagePath } from '../../src/support/paths.ts'
import { apiOf } from '../support/api.ts'
import { Script } from '../support/script.ts'
import { eventually, spanwatch, startServe } from '../support/serve.ts'

const FIXTURES = packagePath('test/fixtures/frameworks')
const quickly = (config = {}) =>
  startServe({ config: { models: { enabled: false }, ...config }, args: ['--detectors', 'loop'] })

test('findings and traces are narrowed by a dimension that came last, in SQL, the CLI and the API', async () => {
  const serve = await quickly({ mapping: { dimensions: { plan: 'app.plan' } } })
  const runs = ["pro'", undefined].map((plan, index) => {
    const agentAttributes = { 'app.plan': plan, 'user.id': `user ${index}` }
    const script = new Script({ seed: `${index}`, resource: { 'service.version': '1.4' }, agentAttributes }).user('Hi')
    for (let count = 0; count < 5; count++) script.call('search', { id: 'A-1' }, 'No results.')
    return script.end()
  })
  const [pro, other] = runs.map(([{ traceId }]) => traceId)
  await serve.send(runs.flatMap((spans) => spans.slice(0, -1)))
  await eventually(async () => expect(await serve.findings('--where', 'version=1.4')).toHaveLength(2))
  await serve.send(runs.map((spans) => spans.at(-1)))
  for (const view of ['findings', 'traces'])
    await eventually(async () =>
      expect(
        await serve.query(`SELECT version, user, tenant, dimensions['plan'] AS plan FROM ${view} ORDER BY user`),
      ).toEqual([
        { version: '1.4', user: 'user 0', tenant: null, plan: "pro'" },
        { version: '1.4', user: 'user 1', tenant: null, plan: '' },
      ]),
    )

  expect(await serve.findings('--where', "plan=pro'", '--where', 'version=1.4')).toMatchObject([{ trace_id: pro }])
  expect(await serve.findings('--where', 'plan=')).toMatchObject([{ trace_id: other }])
  expect(await spanwatch(['findings', ...serve.storage, '--where', 'verison=1'])).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Unknown dimension "verison".*version/),
  })
  const api = apiOf(serve)
  expect((await api.get("/findings?dimension.plan=pro'")).findings).toMatchObject([{ trace_id: pro }])
  expect((await api.get('/traces?dimension.user=user+1')).traces).toMatchObject([
    { trace_id: other, ending: 'unanswered', first_message: 'Hi' },
  ])
  expect(await api.get('/overview?dimension.user=user+1')).toMatchObject({
    traces: { traces: 1 },
    findings: { findings: 1 },
  })
})

test("for every framework, llm_calls and tool_calls add up to the traces' totals", async () => {
  const serve = await quickly()
  for (const name of readdirSync(FIXTURES))
    for await (const { spans, logs } of readBatches(`${FIXTURES}/${name}`, { onProblem: expect.fail })) {
      if (spans.length > 0) await serve.send(spans)
      if (logs.length > 0) await serve.sendLogs(logs)
    }
  await serve.stop()

  const sums = (source, ...columns) =>
    serve.query(`SELECT trace_id, ${columns.join()} FROM ${source} ORDER BY trace_id`)
  const stated = await sums(
    'traces WHERE llm_calls > 0',
    'llm_calls AS calls',
    'input_tokens AS input',
    'output_tokens AS output',
    'round(cost_usd, 8) AS usd',
  )
  expect(stated.length).toBeGreaterThanOrEqual(120)
  const usd = 'if(count(cost_usd) = count(), round(sum(cost_usd), 8), NULL) AS usd'
  expect(
    await sums(
      'llm_calls GROUP BY trace_id',
      'count() AS calls',
      'sum(input_tokens) AS input',
      'sum(output_tokens) AS output',
      usd,
    ),
  ).toEqual(stated)
  expect(await sums('tool_calls GROUP BY trace_id', 'count() AS calls', 'countIf(failed) AS errors')).toEqual(
    await sums('traces WHERE tool_calls > 0', 'tool_calls AS calls', 'tool_errors AS errors'),
  )
})

test("an agent's span that comes last names it in every call of a long run", async () => {
  const serve = await quickly()
  const script = new Script({ resend: false }).user('Go through every order.')
  for (let id = 0; id < 1200; id++) script.call('read_order', { id }, `Order ${id} was sent.`)
  const spans = script.end()
  const byAgent = (view) => serve.query(`SELECT agent, count() AS calls FROM ${view} GROUP BY agent`)
  await serve.send(spans.slice(0, -1))
  await eventually(async () => expect(await byAgent('tool_calls')).toEqual([{ agent: null, calls: 1200 }]))
  await serve.send(spans.slice(-1))
  await serve.stop()
  for (const view of ['llm_calls', 'tool_calls'])
    expect(await byAgent(view)).toEqual([{ agent: expect.any(String), calls: 1200 }])
})
