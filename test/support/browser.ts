import { type Browser, chromium } from 'playwright-core'

/** Jaeger's UI would fetch a font from the internet. */
const ONLY_LOOPBACK = '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost'

/** The system's Chromium (`apt-get install chromium`), or the one that CHROMIUM names. */
export function launchChromium(): Promise<Browser> {
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium', args: [ONLY_LOOPBACK] })
}
