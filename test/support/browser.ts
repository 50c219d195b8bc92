import { type Browser, chromium } from 'playwright-core'

/** The system's Chromium (`apt-get install chromium`), or the one that CHROMIUM names. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium' })
}
