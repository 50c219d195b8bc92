import { expect, onTestFinished, test } from 'vitest'
import { freePorts } from '../support/clickhouse-server.ts'
import { startListener } from '../support/listener.ts'
import { shows, usePages } from '../support/pages.ts'
import { selfSignedCertificate } from '../support/receivers.ts'
import { startReverseProxy } from '../support/reverse-proxy.ts'
import { loopingRun } from '../support/runs.ts'
import { eventually, startServe } from '../support/serve.ts'

const models = { enabled: false }
const open = usePages()

/** Sends a loop, and gives the link in its alert. */
async function alertedLink(serve, listener) {
  await serve.send(loopingRun().end())
  await eventually(() => expect(listener.requests).toHaveLength(1))
  return listener.requests[0].json.url
}

async function expectToWork({ page, faults, region }) {
  await shows(page.locator('.finding.open'), 'Same call and same result 3 times')
  await shows(page.getByRole('status'), 'Live')
  await page.getByRole('button', { name: 'Right', exact: true }).click()
  await shows(region('Findings'), 'marked right')
  await page.getByLabel('Search all runs').fill('order 7')
  await page.keyboard.press('Enter')
  await page.reload()
  await shows(region('Runs'), 'Where is order 7?')
  expect(faults).toEqual([])
}

test("under TLS, an alert's link leads through the sign-in to its finding", async () => {
  const listener = await startListener()
  const page = { tls: selfSignedCertificate(), bearer_tokens: ['sesame'] }
  const serve = await startServe({ config: { models, page, webhooks: [listener.url] } })
  const { origin, search } = new URL(await alertedLink(serve, listener))
  expect(origin).toBe(serve.pageUrl)
  expect(origin).toMatch(/^https:/)
  const opened = await open(origin, search, { ignoreHTTPSErrors: true })
  await opened.page.getByLabel('Token').fill('sesame')
  await opened.page.keyboard.press('Enter')
  await expectToWork(opened)
})

test("behind a proxy's path, so does the link to its public address", async () => {
  const listener = await startListener()
  const [port] = await freePorts(1)
  const proxy = await startReverseProxy((path) =>
    path.startsWith('/tools/agents/') ? `http://127.0.0.1:${port}${path.slice('/tools/agents'.length)}` : undefined,
  )
  onTestFinished(proxy.close)
  const publicUrl = `${proxy.url}/tools/agents`
  const config = { models, page: { public_url: publicUrl }, webhooks: [listener.url] }
  const serve = await startServe({ config, args: ['--ui', `127.0.0.1:${port}`] })
  const [base, query] = (await alertedLink(serve, listener)).split('/?')
  expect(base).toBe(publicUrl)
  await expectToWork(await open(base, `?${query}`))
})

test('a server that hangs is not called live', async () => {
  const serve = await startServe({ config: { models } })
  const { page } = await open(serve.pageUrl)
  await shows(page.getByRole('status'), 'Live')
  serve.child.kill('SIGSTOP')
  await shows(page.getByRole('status'), 'Not answering')
  serve.child.kill('SIGCONT')
  await shows(page.getByRole('status'), 'Live')
})
