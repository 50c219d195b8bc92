import { expect, onTestFinished, test } from 'vitest'
import { apiOf, call } from '../support/api.ts'
import { testDatabase } from '../support/clickhouse-server.ts'
import { range } from '../support/loops.ts'
import { plugin } from '../support/plugins.ts'
import { startRecordingReceivers } from '../support/receivers.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { Script } from '../support/script.ts'
import { eventually, spanwatch, startServe } from '../support/serve.ts'

const models = { enabled: false }
const verdictOn = (serve, { traceId }) => apiOf(serve).get(`/traces/${traceId}/verdict?wait_ms=30000`)

function reporting(name, fields) {
  const incident = `{ kind: 'odd', severity: 'info', confidence: 1, onset: at, at, message: 'Odd.', evidence: {}, ${fields} }`
  return plugin(name, `{ scope: 'run', tier: 'text', start: (c) => ({ onOperation: (at) => c.report(${incident}) }) }`)
}

test('huge names and deep states are checked and forwarded, with all that came beside them', async () => {
  const backend = await startRecordingReceivers()
  const serve = await startServe({ config: { models, forward: { url: backend.httpUrl, hold_seconds: 0.1 } } })
  const huge = "é'".repeat(150_000)
  const giant = loopingRun(3, { seed: 'giant', conversation: huge, agent: huge, service: huge })
  const many = range(500).map((at) => new Script({ seed: `m${at}`, conversation: `${at}`.padEnd(600, 'x') }))
  const state = '{"a":'.repeat(6000) + 1 + '}'.repeat(6000)
  const deep = loopingRun(3, { seed: 'deep' }).span('step', { 'spanwatch.state': state })
  const plain = loopingRun(3)
  const spans = [giant, ...many, deep, plain].flatMap((run) => run.end())
  await serve.send(spans)

  for (const run of [giant, deep, plain]) expect(await verdictOn(serve, run)).toMatchObject({ verdict: 'warning' })
  expect((await apiOf(serve).get(`/runs/${giant.traceId}`)).totals.findings).toBe(1)
  await eventually(() => expect(backend.got.spans.length).toBeGreaterThanOrEqual(spans.length))
  expect(await serve.query('SELECT * FROM set_aside')).toEqual([])
})

test('a plugin that reports nonsense, or whose service checks throw, fails alone', async () => {
  const wrong = {
    bad_severity: "severity: 'error'",
    bad_message: 'message: 7',
    bad_advice: 'advice: {}',
    bad_onset: "onset: { traceId: 'a', spanId: 'b' }",
    bad_evidence: 'evidence: { big: 1n }',
  }
  const throwing = plugin(
    'throwing',
    `{ scope: 'service', on: 'series', follows() { throw new Error('no series') }, check() {} },
     { scope: 'service', on: 'silence', kind: 'odd', afterMs() { throw new Error('no silence') }, appliesTo() {}, describe() {} }`,
  )
  const plugins = [...Object.entries(wrong).map(([name, fields]) => reporting(name, fields)), throwing]
  const serve = await startServe({ config: { models, plugins } })
  const run = loopingRun(3, { agentAttributes: { 'spanwatch.metric.score': 1 } })
  await serve.send(run.end())

  const { verdict, unchecked } = await verdictOn(serve, run)
  expect(verdict).toBe('warning')
  for (const name of Object.keys(wrong)) expect(unchecked[name]).toContain(`wrong "${name.slice(4)}`)
  await eventually(async () =>
    expect(await serve.query('SELECT item_id, reason FROM set_aside')).toEqual([
      { item_id: 'throwing', reason: 'no series' },
    ]),
  )
  expect((await call(`${serve.pageUrl}/readyz`)).status).toBe(200)
})

test('a run that breaks the engine is set aside, where SQL, doctor and its verdict show it', async () => {
  const backend = await startRecordingReceivers()
  const breaking = plugin(
    'breaking',
    `{ scope: 'run', tier: 'text', start: () => ({ onOperation(at) {
       if (at.name === 'poison') Object.defineProperty(at, 'startNs', { get() { throw new Error('poisoned') } }) } }) }`,
  )
  const forward = { url: backend.httpUrl, hold_seconds: 0.1 }
  const serve = await startServe({ config: { models, forward, plugins: [breaking] } })
  const guilty = new Script({ seed: 'guilty', conversation: 'shared' }).span('poison', {
    'gen_ai.conversation.id': 'shared',
    'spanwatch.drift_score': 0,
  })
  const sibling = loopingRun(3, { conversation: 'shared' })
  const spans = [...guilty.spans, ...sibling.end()]
  await serve.send(spans)

  expect(await verdictOn(serve, sibling)).toMatchObject({ verdict: 'warning' })
  expect(await verdictOn(serve, guilty)).toMatchObject({
    verdict: 'unknown',
    reason: expect.stringContaining('poisoned'),
  })
  expect(await serve.query('SELECT stage, trace_id FROM set_aside')).toEqual([
    { stage: 'check', trace_id: guilty.traceId },
  ])
  await eventually(() => expect(backend.got.spans.length).toBeGreaterThanOrEqual(spans.length))
  expect(await serve.metrics()).toMatch(/spanwatch_set_aside_total\{stage="check"\} 1/)
  const { stdout } = await spanwatch(['doctor', ...serve.storage], { env: { SPANWATCH_MODELS_ENABLED: 'false' } })
  expect(stdout).toMatch(/warning\s+set aside\s+1 item at the stage "check"/)
})

test('a finding that storage cannot take is set aside, and checks that cannot go on make it unready', async () => {
  const { url, database, sql, close } = await testDatabase()
  onTestFinished(close)
  const serve = await startServe({
    storage: ['--clickhouse', url],
    config: { models, pipeline: { stuck_after_seconds: 1 } },
  })
  await sql(`ALTER TABLE ${database}.sw_findings MODIFY COLUMN subject Nullable(Enum8('search_orders' = 1))`)
  const [plain, odd] = [loopingRun(3), new Script({ seed: 'odd' })]
  for (const _ of range(3)) odd.call('other_tool', { id: 7 }, 'No results.')
  await serve.send([...odd.end(), ...plain.end()])
  expect(await verdictOn(serve, plain)).toMatchObject({ verdict: 'warning' })
  expect(await serve.query('SELECT stage, trace_id FROM set_aside')).toEqual([
    { stage: 'publish', trace_id: odd.traceId },
  ])

  const readiness = async () => (await call(`${serve.pageUrl}/readyz`)).text
  expect(await readiness()).toBe('ok\n')
  await sql(`DETACH TABLE ${database}.sw_logs`)
  const later = healthyRun()
  await serve.send(later.end())
  await eventually(async () => expect(await readiness()).toMatch(/^the checks have made no progress.*query to storage/))
  await sql(`ATTACH TABLE ${database}.sw_logs`)
  expect(await verdictOn(serve, later)).toMatchObject({ verdict: 'healthy' })
  expect(await readiness()).toBe('ok\n')
})
