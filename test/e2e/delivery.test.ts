import { expect, onTestFinished, test } from 'vitest'
import { StorageProxy } from '../faults/servers.ts'
import { Random } from '../fuzz/random.ts'
import { isIncidentSpan, startBackend, withoutIncidents } from '../support/backend.ts'
import { testDatabase } from '../support/clickhouse-server.ts'
import { plainSpan } from '../support/otlp-arbitraries.ts'
import { loopingRun } from '../support/runs.ts'
import { eventually, spanwatch, startServe } from '../support/serve.ts'
import { readMetric } from '../support/serve-process.ts'

const MB = 1024 * 1024
const configFor = (forward) => ({ models: { enabled: false }, forward: { hold_seconds: 0, ...forward } })
const idsOf = (spans) => spans.map(({ spanId }) => spanId).sort()
const backlogOf = (serve) => readMetric(serve.pageUrl, 'spanwatch_forward_backlog')
const setAsideBy = async (serve) =>
  (await serve.query('SELECT item_id FROM set_aside')).map((row) => row.item_id).sort()

const spans = Array.from({ length: 1200 }, (_, index) => plainSpan(index + 1, { name: 'x'.repeat(5000) }))
const bad = idsOf([spans[0], spans[700], spans[701]])
const holdsBad = (batch) => batch.some(({ spanId }) => bad.includes(spanId))
const random = new Random(1)
let turn = 0

test.each([
  ['a few draw a 400', (batch) => (holdsBad(batch) ? 400 : 200), bad],
  ['a few draw a 500', (batch) => (holdsBad(batch) ? 500 : 200), bad],
  ['a few draw a 403', (batch) => (holdsBad(batch) ? 403 : 200), bad],
  ['bodies are limited to 1 MB', (_, bytes) => (bytes > MB ? 413 : 200), []],
  ['large batches time out', (batch) => (batch.length > 100 ? undefined : 200), []],
  ['every second request fails', () => (turn++ % 2 ? 502 : 200), []],
  ['a third of the requests fail', () => (random.oneIn(3) ? 500 : 200), []],
])('after an outage, all that can be delivered is, where %s', async (_, answer, lost) => {
  let isDown = true
  const backend = await startBackend((...request) => (isDown ? 503 : answer(...request)))
  const serve = await startServe({ config: configFor({ url: backend.url, timeout_seconds: 2 }) })
  await serve.send(spans)
  await eventually(async () => expect(await backlogOf(serve)).toBe(spans.length))
  isDown = false
  await eventually(async () => expect(await backlogOf(serve)).toBe(0))
  expect(idsOf(backend.taken)).toEqual(idsOf(spans).filter((id) => !lost.includes(id)))
  expect(await setAsideBy(serve)).toEqual(lost)
})

test.each([400, 500])('nothing is given up while every request draws a %i', async (status) => {
  let failures = 0
  const backend = await startBackend(() => (++failures < 16 ? status : 200))
  const serve = await startServe({ config: configFor({ url: backend.url }) })
  await serve.send(spans.slice(0, 400))
  await eventually(() => expect(idsOf(backend.taken)).toEqual(idsOf(spans.slice(0, 400))))
})

test('a bad span with nothing behind it holds up none that come later', async () => {
  const backend = await startBackend((batch) => (holdsBad(batch) ? 500 : 200))
  const serve = await startServe({ config: configFor({ url: backend.url }) })
  await serve.send([spans[0]])
  await eventually(() => expect(serve.output.stderr).toContain('Cannot deliver'))
  for (let sent = 1; sent <= 6; sent++) {
    await serve.send([spans[sent]])
    await eventually(() => expect(backend.taken).toHaveLength(sent))
  }
  await eventually(async () => expect(await backlogOf(serve)).toBe(0))
  expect(await setAsideBy(serve)).toEqual([spans[0].spanId])
})

test('what is erased while it waits is not sent, and holds up nothing', async () => {
  let isDown = true
  const backend = await startBackend(() => (isDown ? 503 : 200))
  const config = configFor({ url: backend.url })
  const [erased, kept] = ['a', 'b'].map((seed) => loopingRun(3, { seed }).end())
  const first = await startServe({ config })
  await first.send([...erased, ...kept])
  await first.stop()
  expect((await spanwatch(['erase', erased[0].traceId, ...first.storage])).code).toBe(0)
  isDown = false
  const second = await startServe({ storage: first.storage, config })
  await eventually(async () => expect(await backlogOf(second)).toBe(0))
  expect(idsOf(withoutIncidents(backend.taken))).toEqual(idsOf(kept))
  expect(backend.taken.filter(isIncidentSpan)).toMatchObject([{ traceId: kept[0].traceId }])
})

test.each(['all', 'findings'])('where reads lag behind writes, everything still goes out: mode %s', async (mode) => {
  const { url, close } = await testDatabase()
  onTestFinished(close)
  const proxy = await new StorageProxy(url).listen()
  onTestFinished(() => proxy.close())
  const backend = await startBackend()
  const storage = ['--clickhouse', Object.assign(new URL(url), { host: new URL(proxy.url).host }).href]
  const serve = await startServe({ storage, config: configFor({ url: backend.url, mode, hold_seconds: 0.5 }) })
  proxy.mood = 'lagging'
  await serve.send(loopingRun().end())
  await eventually(() => expect(backend.taken).toHaveLength(mode === 'all' ? 8 : 2))
  expect(withoutIncidents(backend.taken).flatMap(({ events }) => events)).toHaveLength(1)
})
