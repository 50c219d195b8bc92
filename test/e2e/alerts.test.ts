import { Webhook } from 'standardwebhooks'
import { expect, test } from 'vitest'
import { apiOf } from '../support/api.ts'
import { startListener } from '../support/listener.ts'
import { loopingRun } from '../support/runs.ts'
import { Script } from '../support/script.ts'
import { eventually, startServe } from '../support/serve.ts'
import { badDeploy, runsOfVersion } from '../support/versions.ts'

const SECRET = `whsec_${Buffer.from('a secret of twenty-four!').toString('base64')}`
const BASE = { models: { enabled: false }, page: { public_url: 'https://ops.example.com/agents/' } }
const POLLER_MAY_LOOP = [{ agent: 'poller', detectors: { loop: { enabled: false }, doom_loop: { enabled: false } } }]

const WINDOW_SECONDS = 120
const env = {
  NODE_OPTIONS: `--import=${new URL('../support/skip-time.mjs', import.meta.url)}`,
  SKIP_SECONDS: String(WINDOW_SECONDS),
}

const endWindow = (serve) => serve.child.kill('SIGUSR2')
const runs = (seeds, options) => [...seeds].map((seed) => loopingRun(3, { seed, ...options }))
const linkTo = ({ trace_id, id }) => `https://ops.example.com/agents/?trace=${trace_id}&finding=${id}`
const bodiesAt = (listener, path) => listener.at(path).map(({ json }) => json)

/** Resolves once their findings are stored, and their alerts queued. */
async function play(serve, scripts) {
  for (const { spans, traceId } of scripts) {
    await serve.send(spans)
    await apiOf(serve).get(`/traces/${traceId}/verdict?wait_ms=30000`)
  }
}

test("a pattern's first incident is sent at once and the rest as one summary, through a crash", async () => {
  const listener = await startListener()
  const webhooks = [
    { url: `${listener.url}/grouped`, group_seconds: WINDOW_SECONDS, secret: SECRET },
    { url: `${listener.url}/slack`, format: 'slack', group_seconds: WINDOW_SECONDS },
    { url: `${listener.url}/slack-by-default`, format: 'slack' },
    `${listener.url}/each`,
  ]
  const config = { ...BASE, webhooks }
  const [before, after, [other]] = [runs('abcd'), runs('efgh'), runs('z', { service: 'other' })]
  const first = await startServe({ config })
  await play(first, before)
  await eventually(() => expect(listener.at('/grouped')).toHaveLength(1))
  await first.stop('SIGKILL')
  const second = await startServe({ storage: first.storage, config, env })
  await play(second, [...before, ...after, other])
  endWindow(second)
  for (const path of ['/grouped', '/slack'])
    await eventually(() => expect(listener.at(path).at(-1).body).toMatch(/summary|more incidents/))
  await second.stop()

  const distinct = (path) => [...new Map(listener.at(path).map((each) => [each.headers['webhook-id'], each])).values()]
  const events = distinct('/grouped').map(({ body, headers }) => new Webhook(SECRET).verify(body, headers))
  expect(events).toMatchObject([
    { type: 'finding.raised', url: linkTo(events[0].data), data: { trace_id: before[0].traceId } },
    { type: 'finding.raised', data: { trace_id: other.traceId } },
    { type: 'pattern.summary', data: { kind: 'spinning', subject: 'search_orders', count: 7, retracted: [] } },
  ])
  const { findings, wasted_usd } = events[2].data
  const held = [...before.slice(1), ...after].map(({ traceId }) => traceId)
  expect(findings.map(({ trace_id }) => trace_id).sort()).toEqual(held.sort())
  expect(findings.map(({ url }) => url)).toEqual(findings.map(linkTo))
  expect(wasted_usd).toBeCloseTo(7 * events[0].data.wasted_usd)
  expect(distinct('/each')).toHaveLength(9)
  expect(distinct('/slack-by-default')).toHaveLength(2)
  const slack = distinct('/slack')
  expect(slack).toHaveLength(3)
  expect(slack[2].json.text).toBe('spanwatch warning: 7 more incidents of loop/spinning')
  expect(slack[2].body).toContain(findings[0].url)
})

test('a retraction goes the way that its finding went, and one within the window is never heard of', async () => {
  const listener = await startListener()
  const webhooks = [{ url: `${listener.url}/grouped`, group_seconds: WINDOW_SECONDS }]
  const serve = await startServe({ config: { ...BASE, webhooks, overrides: POLLER_MAY_LOOP }, env })
  const scripts = runs('abc', { agent: 'poller' })
  const [alone, brief, summed] = scripts
  await play(serve, scripts)
  for (const script of [alone, brief]) script.end()
  await play(serve, [alone, brief])
  endWindow(serve)
  await eventually(() => expect(listener.requests).toHaveLength(3))
  summed.end()
  await play(serve, [summed])
  endWindow(serve)
  await eventually(() => expect(listener.requests).toHaveLength(4))
  const events = bodiesAt(listener, '/grouped')
  expect(events).toMatchObject([
    { type: 'finding.raised', data: { trace_id: alone.traceId } },
    { type: 'finding.retracted', data: { trace_id: alone.traceId } },
    { type: 'pattern.summary', data: { count: 1, findings: [{ trace_id: summed.traceId }] } },
    { type: 'pattern.summary', data: { count: 0, retracted: [events[2].data.findings[0].id] } },
  ])
})

test('a mute made on the first alert holds back the summary', async () => {
  const listener = await startListener()
  const serve = await startServe({
    config: { ...BASE, webhooks: [{ url: listener.url, group_seconds: WINDOW_SECONDS }] },
    env,
  })
  await play(serve, [...runs('ab'), ...runs('yz', { service: 'other' })])
  await eventually(() => expect(listener.requests).not.toEqual([]))
  await apiOf(serve).put(`/findings/${listener.requests[0].json.data.id}/mark`, { mute: true })
  endWindow(serve)
  await eventually(() => expect(listener.requests).toHaveLength(3))
  expect(listener.requests[2].json).toMatchObject({ type: 'pattern.summary', data: { service: 'other' } })
})

test('a webhook is narrowed by service, by detector, and by what only a late span says', async () => {
  const listener = await startListener()
  const narrowed = {
    '/service': { service: ['shop', 'bank'] },
    '/detector': { detector: 'cost' },
    '/both': { service: 'shop', detector: 'cost' },
    '/agent': { agent: 'teller' },
    '/user': { user: 42, version: ['1.4', '1.5'] },
  }
  const webhooks = Object.entries(narrowed).map(([path, only]) => ({ url: listener.url + path, only }))
  const serve = await startServe({ config: { ...BASE, webhooks } })
  const shop = loopingRun(3, {
    seed: 'shop',
    service: 'shop',
    resource: { 'service.version': '1.4' },
    agentAttributes: { 'user.id': '42' },
  })
  const mill = loopingRun(3, {
    seed: 'mill',
    service: 'mill',
    agent: 'teller',
    resource: { 'spanwatch.budget_usd': 0.015 },
  })
  await play(serve, [shop, mill])
  await serve.send([...mill.end(), ...shop.end()])
  await serve.stop()
  const heardAt = (path) => bodiesAt(listener, path).map(({ data }) => `${data.service} ${data.detector}`)
  expect(Object.keys(narrowed).map((path) => heardAt(path).sort())).toEqual([
    ['shop loop'],
    ['mill cost'],
    [],
    ['mill cost', 'mill loop'],
    ['shop loop'],
  ])
})

test('a webhook hears once of a pattern that is rising, or new, and of no incident', async () => {
  const listener = await startListener()
  const { before, after } = badDeploy()
  const args = ['--detectors', 'loop']
  const quiet = await startServe({ config: BASE, args })
  await quiet.send(before)
  await quiet.stop()
  const webhooks = [
    { url: `${listener.url}/trends`, triggers: ['new', 'rising'] },
    { url: `${listener.url}/slack`, triggers: 'rising', format: 'slack' },
    { url: `${listener.url}/old`, triggers: ['new', 'rising'], only: { version: '1.4' } },
  ]
  const config = { ...BASE, webhooks }
  const first = await startServe({ storage: quiet.storage, config, args })
  await first.send(after)
  await eventually(() => expect(listener.requests).toHaveLength(2))
  await first.stop()

  const second = await startServe({ storage: quiet.storage, config, args })
  const startMs = Date.now() - 60_000
  const refunds = new Script({ seed: 'refunds', service: 'shop', startMs }).user('Refund me.')
  for (const _ of 'abc') refunds.call('refund', { id: 7 }, 'Not allowed yet.')
  await second.send([...runsOfVersion('1.6', 1, 1, { startMs }), ...refunds.end()])
  await eventually(() => expect(listener.requests).toHaveLength(3))
  await second.stop()

  const [rising, fresh] = bodiesAt(listener, '/trends')
  expect(rising).toMatchObject({
    type: 'pattern.rising',
    data: { subject: 'search', before: { hits: 1, runs: 60 } },
  })
  expect(after.map(({ traceId }) => traceId)).toContain(rising.data.example.trace_id)
  expect(fresh).toMatchObject({
    type: 'pattern.new',
    data: { subject: 'refund', example: { url: linkTo(fresh.data.example) } },
  })
  expect(listener.at('/slack')[0].body).toContain('By version: 1.4: 1 of 60 runs (1.7%), 1.5: ')
  expect(listener.requests).toHaveLength(3)
})
