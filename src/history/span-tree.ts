import type { Operation } from '../dialects/operation.ts'
import { mapDefined } from '../support/arrays.ts'

/** Real traces are far shallower. The bound makes a parent cycle, or a chain of 100,000 spans, harmless. */
const MAX_DEPTH = 256

/** The parent and child links among the spans of one trace that have arrived so far. */
export class SpanTree {
  private readonly operations = new Map<string, Operation>()
  private readonly childIds = new Map<string, string[]>()

  get size(): number {
    return this.operations.size
  }

  /** Adds a span, or replaces it with a fuller reading of itself. */
  set(operation: Operation): void {
    if (!this.operations.has(operation.spanId) && operation.parentSpanId !== '') {
      const siblings = this.childIds.get(operation.parentSpanId)
      if (siblings) siblings.push(operation.spanId)
      else this.childIds.set(operation.parentSpanId, [operation.spanId])
    }
    this.operations.set(operation.spanId, operation)
  }

  get(spanId: string): Operation | undefined {
    return this.operations.get(spanId)
  }

  all(): Iterable<Operation> {
    return this.operations.values()
  }

  children(operation: Operation): Operation[] {
    return mapDefined(this.childIds.get(operation.spanId) ?? [], (id) => this.operations.get(id))
  }

  /** Nearest first, up to the root or the first span that has not arrived. */
  ancestors(operation: Operation): Operation[] {
    const found: Operation[] = []
    let parent = this.operations.get(operation.parentSpanId)
    while (parent && parent.spanId !== operation.spanId && found.length < MAX_DEPTH) {
      found.push(parent)
      parent = this.operations.get(parent.parentSpanId)
    }
    return found
  }

  /** Visits the spans below one. `visit` says whether to go on below the span that it is given. */
  descend(operation: Operation, visit: (descendant: Operation) => boolean): void {
    const waiting = this.children(operation)
    for (let next = waiting.pop(); next; next = waiting.pop()) {
      // With one parent for each span, a cycle can only lead back to where the walk began.
      if (next.spanId === operation.spanId || !visit(next)) continue
      for (const child of this.children(next)) waiting.push(child)
    }
  }
}
