import { setTimeout as sleep } from 'node:timers/promises'
import { isRedacting } from '../otlp/redact/settings.ts'
import { newRedactionKey } from '../otlp/redact/text.ts'
import type { Store } from '../store/index.ts'
import type { Config } from './load.ts'

const PREFIX = 'redaction-key/'
const SETTLE_MS = 1000

/** Where redaction is on and has no key, gives it the one that is kept in storage, which is made at first need. */
export async function withRedactionKey(config: Config, { checkpoints }: Pick<Store, 'checkpoints'>): Promise<Config> {
  if (config.redact.key || !isRedacting(config.redact)) return config
  const keys = await checkpoints.under(PREFIX)
  if (keys.size === 0) {
    const [name, key] = [new Date().toISOString(), newRedactionKey()]
    await checkpoints.set(PREFIX + name, key)
    keys.set(name, key)
    // Processes that start together each make one, and the oldest is for all.
    await sleep(config.clickhouse ? SETTLE_MS : 0)
    for (const [other, value] of await checkpoints.under(PREFIX)) keys.set(other, value)
  }
  const [oldest = ''] = [...keys.keys()].sort()
  return { ...config, redact: { ...config.redact, key: keys.get(oldest) } }
}
