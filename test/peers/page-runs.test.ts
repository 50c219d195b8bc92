import { expect, test } from 'vitest'
import { apiOf } from '../support/api.ts'
import { range } from '../support/loops.ts'
import { shows, usePages } from '../support/pages.ts'
import { loopingRun } from '../support/runs.ts'
import { Script, START_MS } from '../support/script.ts'
import { eventually, startServe } from '../support/serve.ts'
import { badDeploy, NEW_LINE } from '../support/versions.ts'

const models = { enabled: false }
const open = usePages()

async function serveWith(scripts, config = {}) {
  const serve = await startServe({ config: { models, ...config } })
  await serve.send(scripts.flatMap((script) => script.end()))
  for (const { traceId } of scripts) await apiOf(serve).get(`/traces/${traceId}/verdict?wait_ms=30000`)
  return serve
}

test('every run can be reached by page, order, time and search, and Back returns to the same row', async () => {
  const scripts = range(60).map((at) =>
    new Script({
      seed: `run ${at}`,
      service: at % 2 ? 'shop' : 'bank',
      conversation: `ticket-${at}`,
      startMs: START_MS + at * 3_600_000,
      usage: [at === 17 ? 90_000 : 100, 10],
    })
      .user(`Question number ${at}.`)
      .say(`Answer ${at === 5 ? 'about marmalade' : at}.`),
  )
  const serve = await serveWith(scripts)
  const { page, faults, region } = await open(serve.pageUrl, '?view=runs&since=all', { timezoneId: 'Asia/Tokyo' })
  const rows = region('Runs').locator('li')
  const type = async (label, text) => {
    await page.getByLabel(label, { exact: true }).fill(text)
    await page.keyboard.press('Enter')
  }
  await shows(rows.first(), 'Question number 59.')

  await rows.nth(45).click()
  await shows(page.locator('.texts'), 'Question number 14.')
  for (const back of [() => page.goBack(), () => page.keyboard.press('u')]) {
    await back()
    await shows(page.locator('a:focus'), 'Question number 14.')
    expect(await page.evaluate('scrollY')).toBeGreaterThan(1000)
    await page.keyboard.press('Enter')
    await page.locator('.texts').waitFor()
  }
  await page.goBack()

  await page.getByRole('link', { name: 'Next' }).last().click()
  await shows(region('Runs'), '51 to 60 of 60')
  await shows(rows.last(), 'Question number 0.')
  await page.getByRole('link', { name: 'Cost', exact: true }).click()
  await shows(rows.first(), 'Question number 17.')

  await page.getByLabel('service').selectOption('shop')
  await shows(region('Runs'), '1 to 30 of 30')
  expect(await page.getByLabel('service').locator('option').allInnerTexts()).toEqual(['All services', 'bank', 'shop'])
  await type('From', '2026-12-01 10:00')
  await type('Until', '2026-12-01 15:00')
  await shows(region('Runs'), '1 to 3 of 3')

  for (const [text, found] of [
    ['NUMBER 42', 42],
    ['ticket-58', 58],
    [scripts[8].traceId.slice(0, 6), 8],
  ]) {
    await type('Search all runs', text)
    await shows(rows.first(), `Question number ${found}.`)
    await shows(region('Runs'), '1 to 1 of 1')
  }
  await type('Search these runs', 'marmalade')
  await shows(region('Runs'), 'No runs match')
  await page.getByLabel('In all prompts and results').check()
  await shows(rows.first(), 'Question number 5.')

  await page.setViewportSize({ width: 375, height: 800 })
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375)
  expect(faults).toEqual([])
})

test('stray typing marks nothing, a mark can be undone, and a dismissed finding is told apart', async () => {
  const script = loopingRun()
  const serve = await serveWith([script])
  const { page, region } = await open(serve.pageUrl, `?trace=${script.traceId}&since=all&dismissed=true`)
  await page.locator('.finding.open').waitFor()
  await page.keyboard.type('warm room')
  await page.waitForTimeout(2000)
  expect(await serve.query('SELECT * FROM marks')).toEqual([])

  await page.keyboard.press('m')
  await shows(region('Findings'), 'Unmute pattern')
  await page.getByRole('button', { name: 'Undo' }).click()
  await eventually(async () => expect(await apiOf(serve).get('/mutes')).toEqual({ mutes: [] }))
  await page.keyboard.press('w')
  await shows(region('Findings'), 'marked wrong')
  await page.keyboard.press('u')
  await shows(page.locator('.problem.dismissed'), 'wrong or muted')
  await shows(region('Recent runs'), '1 wrong or muted')
})

test('a run tells its findings as they are', async () => {
  const stalled = new Script({ seed: 'stalled' }).user('Tune it.')
  for (const at of range(6))
    stalled.call('tune', { at }, `Tried setting ${at}.`, { attributes: { 'spanwatch.drift_score': 0.5 } })
  const graph = new Script({ seed: 'graph' })
    .span('price_order', { 'spanwatch.state': '{"order":{"total":40}}' })
    .span('apply_coupon', { 'spanwatch.state': '{"order":{"total":"forty"}}' })
  const uncounted = loopingRun(3, { seed: 'uncounted', usage: undefined })
  const poller = loopingRun(3, { seed: 'poller', agent: 'poller' })
  const overrides = [{ agent: 'poller', detectors: { loop: { enabled: false } } }]
  const serve = await serveWith([stalled, graph, uncounted], { overrides })
  const visit = async ({ traceId }, more = '') => (await open(serve.pageUrl, `?trace=${traceId}${more}`)).page

  const ofStalled = await visit(stalled)
  await shows(ofStalled.locator('.steps'), 'stagnation/no_drift')
  expect(await ofStalled.locator('.step.repeats').count()).toBe(0)

  const ofGraph = await visit(graph)
  await shows(ofGraph.locator('.finding.open'), 'node apply_coupon')
  await shows(ofGraph.locator('.texts'), '"forty"')
  expect(await ofGraph.locator('main').innerText()).not.toMatch(/0 steps|`/)

  const ofUncounted = await visit(uncounted, '&finding=0123abc')
  await shows(ofUncounted.locator('.notice'), 'This run has no finding with the id 0123abc.')
  await shows(ofUncounted.locator('.finding.open'), 'Wasted so far: about')
  await shows(ofUncounted.locator('.heading'), '≈')
  expect(await ofUncounted.locator('.evidence').innerText()).not.toContain('tier')

  await serve.send(poller.spans)
  const [{ id }] = (await apiOf(serve).get(`/traces/${poller.traceId}/verdict?wait_ms=30000`)).findings
  await serve.send(poller.end())
  await shows((await visit(poller, `&finding=${id}`)).locator('.notice'), 'Later spans disproved this loop/spinning')
})

test('a rising pattern leads to its comparison, the line that changed, and an example', async () => {
  const { before, after } = badDeploy()
  const serve = await startServe({ config: { models }, args: ['--detectors', 'loop'] })
  await serve.send([...before, ...after])
  const { page, faults, region } = await open(serve.pageUrl)
  await shows(region('Problems'), 'rising')
  await page.getByRole('link', { name: '1.5 60%' }).click()
  await shows(page.locator('.notice'), 'rose by more than chance explains')
  await shows(region('Rates'), '12, 60%')
  await shows(region('What differed').locator('ins'), NEW_LINE)
  await region('Rates').getByRole('link').first().click()
  await shows(page.locator('.heading'), 'version 1.5')

  await page.getByRole('link', { name: 'Compare', exact: true }).click()
  await shows(page.locator('.notice'), 'Base 1.4: 60 runs. Head 1.5: 20 runs.')
  await page.setViewportSize({ width: 375, height: 800 })
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375)
  await page.getByLabel('Base').selectOption('1.5')
  await shows(page.getByRole('alert'), 'Give two different values')
  expect(faults).toEqual([])
})
