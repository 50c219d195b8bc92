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
