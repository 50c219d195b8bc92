import type { Operation, StatedDimensions } from '../dialects/operation.ts'
import { outermost } from './order.ts'

/** These tell of a deployment, and the agent's own matters more than that of a gateway in front of it. */
const OF_DEPLOYMENT = new Set(['version', 'environment'])

/** For each dimension, the span of a trace that has the say: the outermost that states it, in any order of arrival. */
export class DimensionSources {
  private readonly sources = new Map<string, Operation>()

  add(operation: Operation): void {
    for (const name in operation.dimensions) {
      const known = this.sources.get(name)
      const differInKind = known && OF_DEPLOYMENT.has(name) && !known.dialect !== !operation.dialect
      if (!differInKind) this.sources.set(name, outermost(known, operation))
      else if (operation.dialect) this.sources.set(name, operation)
    }
  }

  get values(): StatedDimensions {
    return Object.fromEntries([...this.sources].map(([name, { dimensions }]) => [name, dimensions?.[name] ?? '']))
  }
}
