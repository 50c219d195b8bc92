import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest'
import { openStore } from '../../src/store/index.ts'
import { ClickHouseServer } from '../support/clickhouse-server.ts'
import { loopingRun } from '../support/runs.ts'
import { jsonLines, spanwatch } from '../support/serve.ts'
import { sampleFinding, sampleSummary } from './samples.ts'

const run = loopingRun(3)
const finding = sampleFinding('found', run.traceId)
let server: ClickHouseServer

beforeAll(async () => {
  server = await ClickHouseServer.start()
  const store = await openStore({ role: 'owner', clickhouse: server.url })
  await store.records.write({ spans: run.end(), logs: [] })
  await store.findings.write([finding])
  await store.traces.write([sampleSummary(run.traceId)])
  await store.close()
})
afterAll(() => server.stop())

const as = (user, ...args) => spanwatch([...args, '--clickhouse', server.url.replace('//', `//${user}@`)])

/** `answer` gets each statement, and a way to pass it on. It gives the response. */
async function startFront(answer) {
  const front = createServer(async (request, response) => {
    const body = await buffer(request)
    const statement = new URL(request.url, server.url).searchParams.get('query') ?? body.toString()
    const answered = await answer(statement, () => fetch(server.url + request.url, { method: 'POST', body }))
    response.writeHead(answered.status).end(Buffer.from(await answered.arrayBuffer()))
  })
  await once(front.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void front.close().closeAllConnections())
  return `http://127.0.0.1:${front.address().port}`
}

it.each(['read_only', 'may_tune', 'viewer'])('the user %s can run "query" and "findings"', async (user) => {
  expect(await as(user, 'query', 'SELECT count() FROM otel_traces', '--format', 'csv')).toMatchObject({
    stdout: expect.stringMatching(/\b7\b/),
    stderr: '',
  })
  const { stdout, stderr } = await as(user, 'findings', '--format', 'jsonl')
  expect([stderr, jsonLines(stdout)]).toEqual(['', [{ type: 'finding', ...finding }]])
})

it('a command that needs more rights says which', async () => {
  expect(await as('read_only', 'show', run.traceId)).toMatchObject({
    stderr: '',
    stdout: expect.stringContaining('search_orders'),
  })
  expect(await as('viewer', 'show', run.traceId)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('SELECT ON spanwatch.*'),
  })
  expect(await as('read_only', 'erase', run.traceId)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('lacks a right'),
  })
})

it('reads what it has written, from a replica that lags', async () => {
  const clickhouse = await startFront((statement, pass) => {
    if (!statement.startsWith('INSERT') || statement.includes('SELECT')) return pass()
    sleep(200).then(pass)
    return new Response('')
  })
  const store = await openStore({ role: 'owner', clickhouse: `${clickhouse}/lagging` })
  onTestFinished(() => store.close())
  await store.records.write({ spans: run.spans, logs: [] })
  expect((await store.records.readTraces([run.traceId])).spans).toHaveLength(7)
  await store.findings.write([finding])
  expect(await store.findings.list()).toEqual([finding])
})

it('names no engine for the database, which Cloud would refuse', async () => {
  const statements = []
  const clickhouse = await startFront((statement, pass) => statements.push(statement) && pass())
  await (await openStore({ role: 'owner', clickhouse: `${clickhouse}/cloud` })).close()
  expect(statements.filter((each) => each.startsWith('CREATE DATABASE')).map((each) => each.trim())).toEqual([
    'CREATE DATABASE IF NOT EXISTS `cloud`',
  ])
})

it('refuses a server that is too old, and says what it needs', async () => {
  const clickhouse = await startFront(() => new Response('{"readonly":0,"version":"24.3.18.7"}\n'))
  await expect(openStore({ role: 'owner', clickhouse })).rejects.toThrow(/version 24\.3.*needs 24\.8 or later/)
})
