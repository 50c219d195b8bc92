import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import { openStore } from '../../src/store/index.ts'
import { packagePath } from '../../src/support/paths.ts'
import { ClickHouseServer } from '../support/clickhouse-server.ts'
import { startRecordingReceivers } from '../support/receivers.ts'
import { byId, loopingRun, settled } from '../support/runs.ts'
import { START_MS } from '../support/script.ts'
import {
  eventually,
  jsonLines,
  PROGRAM,
  spanwatch,
  startServe,
  temporaryFile,
  temporaryFolder,
} from '../support/serve.ts'
import { loopOverTraces } from '../support/two-nodes.ts'
import { runsOfVersion } from '../support/versions.ts'

const env = { SPANWATCH_MODELS_ENABLED: 'false' }
const fileOf = (spans) => temporaryFile('traces.pb', Buffer.from(encodeTraces(spans)))
const newData = () => ['--data', join(temporaryFolder(), 'data')]
const run = async (...args) => {
  const result = await spanwatch([...args, '--format', 'jsonl'], { env })
  return { ...result, lines: jsonLines(result.stdout) }
}
const inOrder = (findings) => findings.map(settled).sort(byId)

test('stores what analyze finds, from pieces in any order, and doubles nothing', async () => {
  const spans = [...loopOverTraces('chat'), ...runsOfVersion('1', 6, 2)]
  const pieces = [1, 0].map((parity) => fileOf(spans.filter((_, index) => index % 2 === parity)))
  const data = newData()
  for (const piece of pieces) expect((await run('import', piece, ...data)).code).toBe(0)
  const analyzed = (await run('analyze', ...pieces)).lines
  const wanted = analyzed.filter(({ type }) => type === 'finding')
  expect(wanted.filter(({ detector }) => detector === 'loop')).toHaveLength(3)
  expect(inOrder((await run('findings', ...data)).lines)).toEqual(inOrder(wanted))

  expect((await run('import', ...pieces, ...data)).lines).toMatchObject([{ spans: 0, known: spans.length, traces: 0 }])
  const counts = `SELECT (SELECT count() FROM sw_spans) AS spans, (SELECT count() FROM llm_calls) AS calls,
    (SELECT count() FROM traces WHERE ended) AS traces`
  const traces = analyzed.filter(({ type }) => type === 'trace')
  expect((await run('query', counts, ...data)).lines).toEqual([
    { spans: spans.length, calls: traces.reduce((sum, { llm_calls }) => sum + llm_calls, 0), traces: traces.length },
  ])
})

test('checks the runs that a killed import had only stored', async () => {
  const spans = runsOfVersion('1', 4, 2)
  const data = newData()
  const store = await openStore({ role: 'owner', data: data[1] })
  await store.records.write({ spans, logs: [] })
  await store.close()
  expect((await run('import', fileOf(spans), ...data, '--detectors', 'loop')).lines).toMatchObject([
    { spans: 0, traces: 4, findings: { warning: 2 } },
  ])
})

test('works beside serve, which neither forwards it nor alerts, not even for a run that never ended', async () => {
  const destination = await startRecordingReceivers()
  const serve = await startServe({
    env,
    args: ['--forward', destination.grpcUrl],
    config: { detectors: { runaway: { stalled_minutes: 0.03 } } },
  })
  const ended = runsOfVersion('1', 30, 0, { service: 'test-service' })
  const open = loopingRun(5, { seed: 'imported' }).spans
  await serve.send(ended)
  expect((await run('import', fileOf(open), ...serve.storage)).lines).toMatchObject([{ spans: open.length, traces: 1 }])
  const live = loopingRun(1, { seed: 'live' }).spans
  await serve.send(live)
  await eventually(async () => expect(await serve.findings('--detector', 'runaway')).toHaveLength(1))
  await serve.stop()

  const { traceId } = open[0]
  expect((await serve.findings('--trace', traceId)).map(({ kind }) => kind)).toEqual(['spinning'])
  expect(serve.output.stdout).toContain(live[0].traceId)
  expect(serve.output.stdout).not.toContain(traceId)
  const forwarded = new Set(destination.got.spans.map((span) => span.traceId))
  expect([forwarded.has(live[0].traceId), forwarded.has(traceId)]).toEqual([true, false])
})

test('reports what it cannot read, keeps the rest, and exits with 2', async () => {
  const line = (index) =>
    JSON.stringify({
      name: 'step',
      span_kind: 'TOOL',
      context: { trace_id: `${index}`.repeat(32), span_id: 'a'.repeat(16) },
      start_time: START_MS,
      end_time: START_MS,
    })
  const files = [
    temporaryFile('lines.jsonl', [line(1), line(2).slice(0, 60), line(3)].join('\n')),
    temporaryFile('notes.txt', 'Hello'),
    packagePath('test/fixtures/exports/langfuse-traces.jsonl.gz'),
  ]
  const data = newData()
  const { code, stderr } = await run('import', ...files, ...data, '--resource', 'service.name=named')
  expect(code).toBe(2)
  expect(stderr).toMatch(/lines.jsonl, line 2: skipped a line.*notes.txt, line 1: this is not JSON/s)
  expect(
    (await run('query', 'SELECT service, count() AS traces FROM traces GROUP BY 1 ORDER BY 1', ...data)).lines,
  ).toEqual([
    { service: 'named', traces: 2 },
    { service: 'shop', traces: 2 },
  ])
})

// test/peers has the real Collector. Here the view of another store, which has the same columns, stands in for its table.
describe('from a table', () => {
  let server: ClickHouseServer
  beforeAll(async () => {
    server = await ClickHouseServer.start()
  })
  afterAll(() => server.stop())

  async function sourceNamed(database) {
    const clickhouse = `${server.url}/${database}`
    const store = await openStore({ role: 'owner', clickhouse })
    onTestFinished(() => store.close())
    return { url: clickhouse, write: (spans) => store.records.write({ spans, logs: [] }) }
  }

  test('takes a range of time, and says what is wrong with a source', async () => {
    const source = await sourceNamed('ranged')
    await source.write(runsOfVersion('1', 5, 5, { everyMs: 86_400_000 }))
    const data = newData()
    const range = ['--since', '2026-12-02T00:00Z', '--until', '2026-12-04T00:00Z', '--detectors', 'loop']
    expect((await run('import', '--from', source.url, ...range, ...data)).lines).toMatchObject([
      { traces: 2, findings: { warning: 2 } },
    ])
    expect(await run('import', '--from', `${server.url}/absent`, ...data)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('There is no table absent.otel_traces'),
    })
  })

  test('counts a run that reaches over midnight once', async () => {
    const source = await sourceNamed('midnight')
    const startMs = Date.parse('2026-12-02T00:00Z') - 8000
    const spans = loopingRun(12, { startMs }).end()
    const isOnFirstDay = ({ startNs }) => startNs < BigInt(startMs + 8000) * 1_000_000n
    expect(spans.filter(isOnFirstDay).length).toBeGreaterThan(6)
    expect(spans.every(isOnFirstDay)).toBe(false)
    await source.write(spans)
    const { stdout } = await spanwatch(['import', '--from', source.url, '--detectors', 'loop', ...newData()], { env })
    expect(stdout).toContain(`1 trace, ${spans.length} spans: 1 critical\n`)
  })

  test('follows new rows, also one that is dated long before it came, and goes on after a kill', async () => {
    const source = await sourceNamed('followed')
    const into = ['--clickhouse', `${server.url}/follower`]
    const follow = () => {
      const options = { env: { ...process.env, ...env, SPANWATCH_IMPORT_POLL_SECONDS: '0.2' }, stdio: 'ignore' }
      const child = spawn(process.execPath, [PROGRAM, 'import', '--from', source.url, '--follow', ...into], options)
      onTestFinished(() => void child.kill('SIGKILL'))
      return child
    }
    const endings = async () =>
      (await server.sql('SELECT ending FROM follower.traces ORDER BY start_time')).trim().split('\n')
    const [old, slow] = [
      runsOfVersion('1', 1, 0, { startMs: Date.UTC(2020, 0) }),
      runsOfVersion('2', 1, 1, { startMs: Date.now() - 3_600_000 }),
    ]
    await source.write([...old, ...slow.slice(0, -1)])
    const child = follow()
    await eventually(async () => expect(await endings()).toEqual(['answered', 'open']))
    await source.write(slow.slice(-1))
    await eventually(async () => expect(await endings()).toEqual(['answered', 'answered']))

    child.kill('SIGKILL')
    await once(child, 'close')
    const later = runsOfVersion('3', 1, 0, { startMs: Date.now() - 60_000 })
    await source.write(later)
    follow()
    await eventually(async () => expect(await endings()).toHaveLength(3))
    expect(Number(await server.sql('SELECT count() FROM follower.sw_spans'))).toBe(
      old.length + slow.length + later.length,
    )
    expect(await server.sql("SELECT user FROM follower.findings WHERE detector = 'loop'")).toContain('user 0')
  })
})
