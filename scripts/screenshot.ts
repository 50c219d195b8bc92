// Takes docs/page.png and docs/jaeger.png: the demo's looping agent, as the page and a real Jaeger show it.
import { spawn } from 'node:child_process'
import { statSync } from 'node:fs'
import { createInterface } from 'node:readline'
import type { Page } from 'playwright-core'
import { packagePath } from '../src/support/paths.ts'
import { launchChromium } from '../test/support/browser.ts'
import { startJaeger } from '../test/support/jaeger.ts'

const MAX_BYTES = 200_000

const jaeger = await startJaeger()
const flags = ['--stay', '--no-open', '--forward', `http://${jaeger.grpc}`]
const demo = spawn(process.execPath, [packagePath('dist/cli/main.js'), 'demo', ...flags], {
  stdio: ['ignore', 'ignore', 'pipe'],
})

async function pageUrl(): Promise<string> {
  for await (const line of createInterface(demo.stderr)) {
    const url = /The page is at (\S+),/.exec(line)?.[1]
    if (url) return url
  }
  throw new Error('The demo ended before it had a page.')
}

async function save(page: Page, name: string): Promise<void> {
  const path = packagePath(`docs/${name}`)
  await page.mouse.move(0, 0)
  await page.screenshot({ path })
  if (statSync(path).size > MAX_BYTES) throw new Error(`${path} is larger than ${MAX_BYTES} bytes.`)
}

try {
  const url = await pageUrl()
  await using browser = await launchChromium()
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, colorScheme: 'light' })
  await page.goto(url)
  await page.getByRole('link', { name: /^loop\/spinning/ }).click()
  await page.locator('canvas').waitFor()
  await page.locator('.texts pre').first().waitFor()
  await save(page, 'page.png')

  const traceUrl = `${jaeger.uiUrl}/trace/${new URL(page.url()).searchParams.get('trace')}`
  await page.setViewportSize({ width: 1280, height: 760 })
  await page.goto(traceUrl)
  await page.locator('.span-name', { hasText: 'loop/spinning' }).waitFor()
  await save(page, 'jaeger.png')
} finally {
  demo.kill()
  jaeger.stop()
}
