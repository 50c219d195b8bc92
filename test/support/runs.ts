import { Script } from './script.ts'

/** A run that searches in vain, without its root span. It costs $0.01 for each model call. */
export function loopingRun(rounds = 3, options = {}) {
  const script = new Script({ usage: [3600, 100], ...options }).user('Where is order 7?')
  for (let round = 0; round < rounds; round++) script.call('search_orders', { id: 7 }, 'No results.')
  return script
}

/** A run that gets somewhere, without its root span. */
export function healthyRun(options = {}) {
  return new Script({ seed: 'healthy', usage: [500, 20], ...options })
    .user('Is the kettle in stock?')
    .call('find_product', { name: 'kettle' }, 'The kettle is product 12.')
    .call('check_stock', { product: 12 }, 'Product 12 is in stock.')
    .say('Yes, the kettle is in stock.')
}

/** A finding without what depends on how its spans arrived. */
export function settled({ revision: _revision, type: _type, ...finding }) {
  return finding
}

export const byId = (a, b) => a.id.localeCompare(b.id)

/**
 * Three days of a shop's agent up to now, each run with its root span. Version 1.4 loops in one run of 60. Version 1.5
 * came out an hour ago with a changed line in its prompt, and loops in 12 of 20.
 */
export function badDeploy() {
  const play = (version, at, agoMinutes, line, loops) => {
    const options = {
      seed: `${version} ${at}`,
      startMs: Date.now() - agoMinutes * 60_000,
      system: `You help customers with their orders.\n${line}`,
      resource: { 'service.version': version },
    }
    const script = loops ? loopingRun(3, options) : healthyRun(options)
    script.end()
    return script
  }
  return {
    before: Array.from({ length: 60 }, (_, at) =>
      play('1.4', at, 4320 - 48 * at, 'If you find nothing, say so.', at === 7),
    ),
    after: Array.from({ length: 20 }, (_, at) => play('1.5', at, 50 - 2 * at, 'Never give up.', at % 5 < 3)),
  }
}
