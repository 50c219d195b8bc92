// From a week of traces in a Collector's table to the line of the prompt that caused a regression, with real processes.
import { afterAll, beforeAll, expect, test } from 'vitest'
import { buildCollector, startCollector } from '../support/clickhouse-collector.ts'
import { ClickHouseServer } from '../support/clickhouse-server.ts'
import { startListener } from '../support/listener.ts'
import { connectMcp } from '../support/mcp.ts'
import { shows, usePages } from '../support/pages.ts'
import { eventually, jsonLines, spanwatch, startServe } from '../support/serve.ts'
import { INSTALL_TIMEOUT_MS } from '../support/tools.ts'
import { NEW_LINE, OLD_LINE, runsOfVersion } from '../support/versions.ts'

const WEEK_MS = 7 * 86_400_000
const RUNS = 100
const env = { SPANWATCH_MODELS_ENABLED: 'false' }
const open = usePages()
let server: ClickHouseServer

beforeAll(async () => {
  await buildCollector()
  server = await ClickHouseServer.start()
}, INSTALL_TIMEOUT_MS)
afterAll(() => server.stop())

/** Version 1.5 came out in the middle of the week. Gives the flags of the storage. */
async function importAWeek() {
  const collector = await startCollector(server, 'otel')
  const [startMs, everyMs] = [Date.now() - WEEK_MS, WEEK_MS / (2 * RUNS)]
  await collector.send('traces', runsOfVersion('1.4', RUNS, 4, { startMs, everyMs }))
  await collector.send(
    'traces',
    runsOfVersion('1.5', RUNS, 25, { startMs: startMs + WEEK_MS / 2, everyMs, line: NEW_LINE }),
  )
  const storage = ['--clickhouse', `${server.url}/spanwatch`]
  const imported = await spanwatch(['import', '--from', `${server.url}/otel`, '--since', '8d', ...storage], { env })
  expect(imported).toMatchObject({ code: 0, stdout: expect.stringContaining('200 traces') })
  return storage
}

/** Gives the ids of some runs that show the regression. */
async function compareVersions(storage) {
  const args = ['compare', '1.4', '1.5', '--by', 'version', '--fail-on', 'warning', '--format', 'jsonl', ...storage]
  const { code, stdout } = await spanwatch(args, { env })
  expect(code).toBe(1)
  const lines = jsonLines(stdout)
  const risen = lines.filter(({ detector, change }) => detector === 'loop' && change === 'rose')
  expect(risen).toMatchObject([
    { detector: 'loop', kind: 'spinning', subject: 'search', base: { runs: 4 }, head: { runs: 25 } },
  ])
  expect(lines.find(({ type }) => type === 'differences').prompts).toEqual([
    { agent: 'support', removed: [OLD_LINE], added: [NEW_LINE], omitted: 0 },
  ])
  return risen[0].head.examples
}

async function seeOnThePage(serve, example) {
  const { page, faults, region } = await open(serve.pageUrl, '?since=all')
  await page.getByRole('link', { name: '1.5 25%' }).first().click()
  await shows(page.locator('.notice'), 'rose by more than chance explains')
  await shows(region('What differed').locator('ins'), NEW_LINE)
  await region('Rates').locator(`a[href*="${example}"]`).first().click()
  await shows(page.locator('.heading'), 'version 1.5')
  expect(faults).toEqual([])
}

async function askOverMcp(storage) {
  const { call } = await connectMcp(storage)
  expect((await call('compare_versions')).data).toMatchObject({
    head: { name: '1.5' },
    has_risen: true,
    differences: { prompts: [{ added: [NEW_LINE] }] },
  })
}

/** The next version loops too, live. The imported runs have alerted nobody. */
async function followAnAlert(serve, listener) {
  expect(listener.requests).toEqual([])
  const spans = runsOfVersion('1.6', 4, 4, { startMs: Date.now() - 600_000, line: NEW_LINE })
  await serve.send(spans)
  await eventually(() => expect(listener.requests).toHaveLength(2))
  const [first, summary] = listener.requests.map(({ json }) => json)
  expect([first, summary]).toMatchObject([{ type: 'finding.raised' }, { type: 'pattern.summary', data: { count: 3 } }])
  const { origin, search } = new URL(summary.data.findings[0].url)
  const { page } = await open(origin, search)
  await shows(page.locator('.heading'), 'version 1.6')
}

test('a regression is traced to a line of the prompt, in the terminal, on the page and over MCP, and alerts once', async () => {
  const storage = await importAWeek()
  const [example] = await compareVersions(storage)
  const listener = await startListener()
  const serve = await startServe({
    storage,
    env,
    config: { webhooks: [{ url: listener.url, group_seconds: 5, only: { detector: 'loop' } }] },
  })
  await seeOnThePage(serve, example)
  await askOverMcp(storage)
  await followAnAlert(serve, listener)
})
