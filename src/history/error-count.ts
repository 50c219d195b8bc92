import type { Failure, Operation } from '../dialects/operation.ts'
import type { SpanTree } from './span-tree.ts'

/** Counts a failure once, though every span that an exception passes through records it. */
export class ErrorCount {
  /** For each span that failed, the spans above it that repeat its failure. */
  private readonly repeatsOf = new Map<string, string[]>()
  /** For each of those, how many failures below it repeats. */
  private readonly repeated = new Map<string, number>()
  private total = 0

  constructor(private readonly tree: SpanTree) {}

  get value(): number {
    return this.total
  }

  /** Takes a span as it counts in the history. Give it again whenever it changes or a span above it arrives. */
  set(operation: Operation): void {
    const { spanId, error } = operation
    const before = this.repeatsOf.get(spanId)
    if (before) {
      this.repeatsOf.delete(spanId)
      if (!this.repeated.get(spanId)) this.total--
      for (const id of before) this.countRepeat(id, -1)
    }
    if (!error) return
    const above = this.tree.ancestors(operation).filter((ancestor) => repeats(ancestor, error))
    const ids = above.map((ancestor) => ancestor.spanId)
    this.repeatsOf.set(spanId, ids)
    if (!this.repeated.get(spanId)) this.total++
    for (const id of ids) this.countRepeat(id, 1)
  }

  private countRepeat(spanId: string, sign: 1 | -1): void {
    const before = this.repeated.get(spanId) ?? 0
    this.repeated.set(spanId, before + sign)
    if (this.repeatsOf.has(spanId) && (before === 0 || before + sign === 0)) this.total -= sign
  }
}

/** A call that fails with a failure inside it is one failure. An agent can go on, and then fail for another reason. */
function repeats({ kind, error }: Operation, inner: Failure): boolean {
  if (!error) return false
  if (kind === 'model' || kind === 'tool') return true
  if (error.message && inner.message)
    return error.message.includes(inner.message) || inner.message.includes(error.message)
  return !error.type || !inner.type || error.type === inner.type
}
