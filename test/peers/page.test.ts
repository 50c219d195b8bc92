import { expect, test } from 'vitest'
import { apiOf } from '../support/api.ts'
import { range } from '../support/loops.ts'
import { shows, usePages } from '../support/pages.ts'
import { loopingRun } from '../support/runs.ts'
import { Script } from '../support/script.ts'
import { eventually, startServe } from '../support/serve.ts'

const models = { enabled: false }
const open = usePages()

test('from the empty page to a live finding, its evidence, a mark and a mute', async () => {
  const serve = await startServe({ config: { models, page: { jaeger_url: 'http://localhost:16686/' } } })
  const { page, faults } = await open(serve.pageUrl)
  const region = (name) => page.getByRole('region', { name, exact: true })
  await shows(page.locator('main'), `OTEL_EXPORTER_OTLP_ENDPOINT=${serve.httpUrl}`)

  const startMs = Date.now() - 60_000
  const runs = range(3).map((index) => loopingRun(4, { seed: `run ${index}`, startMs: startMs + index }))
  await serve.send(runs.flatMap((run) => run.spans))
  await page.getByRole('button', { name: 'List 3 runs' }).waitFor()
  expect(await page.getByRole('link', { name: /^loop\/spinning/ }).count()).toBe(1)

  await page.getByLabel('detector').selectOption('cost')
  await shows(region('Problems'), 'No findings match')
  await page.reload()
  expect(await page.getByLabel('detector').inputValue()).toBe('cost')
  await page.goBack()

  await page.getByRole('link', { name: /^loop\/spinning/ }).waitFor()
  await page.keyboard.press('j')
  await page.keyboard.press('Enter')
  await shows(page.locator('.evidence'), 'search_orders {"id":7} → No results.')
  await shows(region('Step similarity'), 'exact equality')
  await shows(region('Checks'), 'nothing to check')
  expect(await page.locator('.step.repeats').count()).toBe(4)
  const run = runs[2]
  const jaeger = page.getByRole('link', { name: 'Open in Jaeger' })
  expect(await jaeger.getAttribute('href')).toBe(`http://localhost:16686/trace/${run.traceId}`)

  await serve.send(run.call('search_orders', { id: 7 }, 'No results.').spans.slice(-2))
  await shows(region('Findings'), '5 times')
  await eventually(async () => expect(await page.locator('.step.repeats').count()).toBe(5))

  await page.getByRole('button', { name: 'Wrong', exact: true }).click()
  await shows(region('Findings'), 'marked wrong')
  expect(await serve.query('SELECT trace_id, verdict FROM marks')).toEqual([
    { trace_id: run.traceId, verdict: 'wrong' },
  ])
  await page.keyboard.press('m')
  await shows(region('Findings'), 'Unmute pattern')
  await page.keyboard.press('u')
  await shows(region('Problems'), 'No findings match')
  await region('Muted patterns').getByRole('button', { name: 'Unmute' }).click()
  await page.getByRole('button', { name: 'List 2 runs' }).waitFor()

  const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor')
  const light = await background()
  await page.emulateMedia({ colorScheme: 'dark' })
  await eventually(async () => expect(await background()).not.toBe(light))
  await page.getByRole('button', { name: 'Light' }).click()
  expect(await background()).toBe(light)
  expect(faults).toEqual([])
})

test('behind a sign-in, a span full of HTML is shown as text', async () => {
  const serve = await startServe({ config: { models, page: { bearer_tokens: ['sesame'] } } })
  const html = '<img src=x onerror=alert(1)><script>alert(2)</script><blink>hello</blink>'
  const script = new Script({ service: html, agent: html, conversation: html }).user(html)
  for (const _ of range(3)) script.call(html, html, html)
  await serve.send(script.say(html).end())

  const { page, faults } = await open(serve.pageUrl, '?since=all')
  for (const token of ['wrong', 'sesame']) {
    await page.getByLabel('Token').fill(token)
    await page.keyboard.press('Enter')
    if (token === 'wrong') await shows(page.getByRole('alert'), 'not accepted')
  }
  const markup = () => page.locator('main img, main script, blink').count()
  await shows(page.getByRole('region', { name: 'Problems' }), html)
  await shows(page.getByRole('status'), 'Live')
  expect(await markup()).toBe(0)
  await page.getByRole('link', { name: /^loop\/spinning/ }).click()
  for (const part of ['.evidence', '.steps', '.texts', 'h1']) await shows(page.locator(part), html)
  expect(await markup()).toBe(0)

  await page.setViewportSize({ width: 375, height: 800 })
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(375)
  await page.getByRole('button', { name: 'Sign out' }).click()
  await page.reload()
  await shows(page.locator('main'), 'Sign in')
  expect(faults).toEqual([])
})

test('a run of 10,000 steps draws only the rows in view, and marks its loop to the end', async () => {
  const serve = await startServe({ config: { models }, env: { SPANWATCH_DETECTORS_RUNAWAY_ENABLED: 'false' } })
  const script = new Script()
  for (const at of range(9800)) script.tool('read_record', { id: at }, `Record ${at} holds ${(at * 7919) % 10_007}.`)
  for (const _ of range(200)) script.tool('save_report', { name: 'totals' }, undefined, { error: 'Disk full.' })
  await serve.send(script.end())
  await eventually(async () =>
    expect(await apiOf(serve).get(`/traces/${script.traceId}/verdict`)).toMatchObject({ complete: true }),
  )

  const { page, faults } = await open(serve.pageUrl, `?trace=${script.traceId}`)
  const selected = page.getByRole('option', { selected: true })
  await shows(selected, 'save_report')
  await shows(page.getByRole('region', { name: 'Step similarity' }), 'Each cell stands for 63 steps')
  await page.keyboard.press('s')
  await page.keyboard.press('End')
  await shows(selected, '10,000')
  expect(await selected.getAttribute('class')).toContain('repeats')
  await page.keyboard.press('Home')
  await page.keyboard.press('ArrowDown')
  await shows(page.locator('.texts'), 'Record 1 holds 7919.')
  expect(await page.getByRole('option').count()).toBeLessThan(50)
  expect(faults).toEqual([])
})
