import type { Browser } from 'playwright-core'
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest'
import { launchChromium } from './browser.ts'
import { eventually } from './serve.ts'

/**
 * Starts Chromium for a test file, and gives a way to open the page in it. `faults` fills with script errors, breaches of
 * the page's policy, dialogs and requests to anywhere else.
 */
export function usePages() {
  let browser: Browser
  beforeAll(async () => {
    browser = await launchChromium()
  })
  afterAll(() => browser?.close())

  return async (pageUrl, query = '', options = {}) => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, colorScheme: 'light', ...options })
    onTestFinished(() => page.close())
    page.setDefaultTimeout(120_000)
    const faults = []
    page.on('pageerror', (error) => faults.push(error.message))
    page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && faults.push(message.text()))
    page.on('dialog', (dialog) => faults.push(dialog.message()))
    page.on('request', (request) => request.url().startsWith(pageUrl) || faults.push(request.url()))
    await page.goto(`${pageUrl}/${query}`)
    return { page, faults, region: (name) => page.getByRole('region', { name, exact: true }) }
  }
}

export const shows = (locator, text) => eventually(async () => expect(await locator.innerText()).toContain(text))
