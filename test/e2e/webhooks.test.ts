import { join } from 'node:path'
import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { openStore } from '../../src/store/index.ts'
import { sampleFinding, traceIdOf } from '../store/samples.ts'
import { startListener } from '../support/listener.ts'
import { loopingRun } from '../support/runs.ts'
import { Script } from '../support/script.ts'
import { eventually, spanwatch, startServe, temporaryFile, temporaryFolder } from '../support/serve.ts'

const SECRET = `whsec_${Buffer.from('a secret of twenty-four!').toString('base64')}`
const BASE = { models: { enabled: false } }

test('each incident is posted once, signed, at the chosen severity, and its retraction follows', async () => {
  const listener = await startListener()
  const webhooks = [
    { url: `${listener.url}/all/?key=1`, headers: { 'X-Team': 'shop' } },
    { url: `${listener.url}/worst`, min_severity: 'critical', secret: 'plain words' },
    { url: `${listener.url}/slack`, format: 'slack' },
  ]
  const overrides = [{ agent: 'poller', detectors: { loop: { enabled: false }, doom_loop: { enabled: false } } }]
  const serve = await startServe({
    config: { ...BASE, webhooks, overrides },
    env: { SPANWATCH_WEBHOOK_SECRET: SECRET },
  })
  const all = () => listener.at('/all/?key=1')

  const tool = '<!channel> @here <https://example.com|here> & *bold*'
  const script = new Script({ service: '<@U123>', agent: 'poller' }).user('Où est 7 ?')
  const sendRounds = async (count) => {
    for (let round = 0; round < count; round++) script.call(tool, { id: 7 }, 'No results.')
    await serve.send(script.spans)
  }
  await sendRounds(3)
  await eventually(() => expect(all()).toHaveLength(1))
  expect(listener.at('/worst')).toEqual([])
  await sendRounds(3)
  await eventually(() => expect(listener.at('/worst')).toHaveLength(1))
  await serve.send(script.end())
  await eventually(() => expect(listener.requests).toHaveLength(6))
  await eventually(async () => expect(await serve.metrics()).toMatch(/forward_sent\S*signal="webhooks"\S* 6/))
  expect(await serve.stop()).toBe(0)

  const [raised, retracted] = all().map(({ body, headers }) => new Webhook(SECRET).verify(body, headers))
  const { id } = raised.data
  expect(raised).toMatchObject({ id: `${id}-1`, type: 'finding.raised', data: { severity: 'warning', subject: tool } })
  expect(retracted).toMatchObject({ id: `${id}-2`, type: 'finding.retracted', data: { id, status: 'retracted' } })
  expect(all()[0].headers).toMatchObject({ 'x-team': 'shop', 'webhook-id': raised.id, 'idempotency-key': raised.id })
  const [worst] = listener.at('/worst')
  expect(new Webhook('plain words', { format: 'raw' }).verify(worst.body, worst.headers).data.severity).toBe('critical')

  for (const { body, json } of listener.at('/slack')) {
    const link = `${serve.pageUrl}/?trace=${script.traceId}&finding=${id}`
    expect(body).toContain(`"url":"${link}"`)
    expect(body.replace(link, '')).not.toMatch(/[<>]|@here|:\/\/|"type":"mrkdwn"/)
    expect(json.text).toMatch(/^spanwatch (?:warning|retracted): loop\/spinning in trace [0-9a-f]+$/)
    expect(json.blocks[0].text.text).toContain('&lt;!channel&gt;')
  }
  expect(listener.requests).toHaveLength(6)
})

test('events outlast an outage, a crash and a new order of the list, and a refusal is tried again', async () => {
  let isDown = true
  const refusals = [302, 401, 403, 404]
  const listener = await startListener(({ path }) => {
    if (path === '/picky-token') return refusals.shift() ?? 200
    if (!isDown) return 200
    return listener.at(path).length === 0 ? undefined : 503
  })
  const webhooks = [
    { url: `${listener.url}/flaky-token`, timeout_seconds: 1, secret: SECRET },
    `${listener.url}/picky-token`,
  ]
  const first = await startServe({ config: { ...BASE, webhooks } })
  const runs = ['a', 'b', 'c'].map((seed) => loopingRun(3, { seed }).spans)
  for (const spans of runs) await first.send(spans)
  await eventually(() => expect(listener.at('/flaky-token').length).toBeGreaterThan(2))
  await eventually(async () => {
    const metrics = await first.metrics()
    for (const [name, count] of Object.entries({ sent: 3, backlog: 3, failures: '' }))
      expect(metrics).toMatch(new RegExp(`forward_${name}\\S*signal="webhooks"\\S* ${count}`))
  })
  await first.stop('SIGKILL')

  isDown = false
  const args = ['--webhook', `${listener.url}/picky-token`, '--webhook', `${listener.url}/flaky-token`]
  const second = await startServe({ storage: first.storage, config: BASE, args })
  for (const spans of runs) await second.send(spans)
  const taken = () => listener.at('/flaky-token').filter(({ status }) => status === 200)
  await eventually(() => expect(taken()).toHaveLength(3))
  await second.stop()

  const tracesTakenAt = (path) =>
    listener.at(path).flatMap(({ status, json }) => (status === 200 ? json.data.trace_id : []))
  const traceIds = runs.map(([span]) => span.traceId)
  expect(tracesTakenAt('/flaky-token')).toEqual(traceIds)
  // The kill may come between a delivery and the note of it.
  expect([...new Set(tracesTakenAt('/picky-token'))].sort()).toEqual(traceIds.sort())
  expect(listener.at('/elsewhere')).toEqual([])
  expect(first.output.stderr).toContain('redirects are not followed')
  for (const secret of ['-token', listener.host, SECRET])
    expect(JSON.stringify([first.output, second.output])).not.toContain(secret)
})

test.each([400, 500])('an event that always draws a %i holds up no newer one, and is not given up', async (status) => {
  const [bad, ...good] = ['a', 'b', 'c'].map((seed) => loopingRun(3, { seed }).spans)
  let isPicky = true
  const listener = await startListener(({ json }) => (isPicky && json.data.trace_id === bad[0].traceId ? status : 200))
  const serve = await startServe({ config: { ...BASE, webhooks: [listener.url] } })
  const taken = () => listener.requests.filter((request) => request.status === 200).map(({ json }) => json)
  await serve.send(bad)
  await eventually(() => expect(listener.requests).not.toEqual([]))
  for (const spans of good) await serve.send(spans)
  await eventually(() => expect(taken()).toHaveLength(2))
  isPicky = false
  await eventually(() => expect(taken()).toHaveLength(3))
  expect(taken()[2]).toEqual(listener.requests[0].json)
})

test('an alert that a crash came before is raised, even if its finding has been superseded', async () => {
  const data = join(temporaryFolder(), 'data')
  const store = await openStore({ data, role: 'owner' })
  const traceId = traceIdOf('run')
  await store.findings.write([
    sampleFinding('first', traceId, { revision: 2, status: 'superseded', superseded_by: 'second' }),
    sampleFinding('second', traceId),
  ])
  await store.checkpoints.set('announcing/embedded', JSON.stringify([{ id: 'first', revision: 1, change: 'new' }]))
  await store.close()
  const listener = await startListener()
  await startServe({ storage: ['--data', data], config: { ...BASE, webhooks: [listener.url] } })
  await eventually(() => expect(listener.requests).toMatchObject([{ json: { id: 'first-1', type: 'finding.raised' } }]))
})

test('410 stops a webhook, and each event that is dropped is counted and listed', async () => {
  const listener = await startListener(() => 410)
  const serve = await startServe({ config: { ...BASE, webhooks: [listener.url] } })
  for (const seed of ['a', 'b']) await serve.send(loopingRun(3, { seed }).spans)
  await eventually(async () => expect(await serve.metrics()).toMatch(/forward_rejected\S*signal="webhooks"\S* 2/))
  expect(await serve.query('SELECT stage FROM set_aside')).toEqual([{ stage: 'webhook' }, { stage: 'webhook' }])
  expect(listener.requests).toHaveLength(1)
})

test.each([
  [['ftp://127.0.0.1/token'], 'webhooks.0.url: it needs http://'],
  [[{ url: 'http://127.0.0.1/token', secret: 'whsec_token!' }], 'must be base64'],
  [['http://127.0.0.1/token', 'http://127.0.0.1/token'], 'Give each a name'],
  [[{ url: 'http://127.0.0.1/token', only: { enviroment: 'production' } }], 'Did you mean "environment"'],
])('wrong webhooks are refused without being quoted: %j', async (webhooks, fault) => {
  const { code, stderr } = await spanwatch(['serve', '--config', temporaryFile('spanwatch.yaml', { webhooks })])
  expect(code).toBe(2)
  expect(stderr).toContain(fault)
  expect(stderr).not.toContain('token')
})
