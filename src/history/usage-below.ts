import type { Operation } from '../dialects/operation.ts'
import type { SpanTree } from './span-tree.ts'

/** Knows which spans have usage reported below them, since theirs then only repeats it. */
export class UsageBelow {
  private readonly ofModels = new Set<string>()
  // An agent's total leaves out its embedding calls, so these do not displace it.
  private readonly ofEmbeddings = new Set<string>()

  constructor(private readonly tree: SpanTree) {}

  /** Returns the ancestors whose own usage this span displaces. */
  add(operation: Operation): Operation[] {
    const displaced: Operation[] = []
    for (const marks of [this.ofModels, this.ofEmbeddings]) {
      const reports = isMetered(operation) && marks === this.marksFor(operation)
      if (!reports && !marks.has(operation.spanId)) continue
      // A parent that has not arrived is marked too, and passes the mark on when it does.
      for (let id = operation.parentSpanId; id !== '' && !marks.has(id); ) {
        marks.add(id)
        const ancestor = this.tree.get(id)
        if (ancestor && isMetered(ancestor)) displaced.push(ancestor)
        id = ancestor?.parentSpanId ?? ''
      }
    }
    return displaced
  }

  /** A model span is no total: what runs inside it, a tool's own model call for one, is counted besides. */
  withoutRepeats(operation: Operation): Operation {
    const repeats = operation.kind !== 'model' && isMetered(operation) && this.marksFor(operation).has(operation.spanId)
    return repeats ? { ...operation, usage: undefined, costUsd: undefined } : operation
  }

  private marksFor(operation: Operation): Set<string> {
    return operation.kind === 'embedding' ? this.ofEmbeddings : this.ofModels
  }
}

function isMetered(operation: Operation): boolean {
  return operation.usage !== undefined || Boolean(operation.costUsd)
}
