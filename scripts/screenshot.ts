// Takes docs/page.png: the demo's looping agent, as the page shows it.
import { spawn } from 'node:child_process'
import { statSync } from 'node:fs'
import { createInterface } from 'node:readline'
import { packagePath } from '../src/support/paths.ts'
import { launchChromium } from '../test/support/browser.ts'

const MAX_BYTES = 200_000
const path = packagePath('docs/page.png')

const demo = spawn(process.execPath, [packagePath('dist/cli/main.js'), 'demo', '--stay', '--no-open'], {
  stdio: ['ignore', 'ignore', 'pipe'],
})

async function pageUrl(): Promise<string> {
  for await (const line of createInterface(demo.stderr)) {
    const url = /The page is at (\S+),/.exec(line)?.[1]
    if (url) return url
  }
  throw new Error('The demo ended before it had a page.')
}

try {
  const url = await pageUrl()
  await using browser = await launchChromium()
  const page = await browser.newPage({ viewport: { width: 1280, height: 886 }, colorScheme: 'light' })
  await page.goto(url)
  await page.getByRole('link', { name: 'loop/spinning' }).click()
  await page.locator('canvas').waitFor()
  await page.locator('.texts pre').first().waitFor()
  await page.mouse.move(0, 0)
  await page.screenshot({ path })
} finally {
  demo.kill()
}
if (statSync(path).size > MAX_BYTES) throw new Error(`${path} is larger than ${MAX_BYTES} bytes.`)
