import { isImplied } from '../dialects/implied-conversation.ts'
import type { Operation } from '../dialects/operation.ts'
import { lacksUsage } from '../models/spend.ts'
import type { Catalog } from '../models/types.ts'
import { mapDefined } from '../support/arrays.ts'
import { DimensionSources } from './dimension-sources.ts'
import { ErrorCount } from './error-count.ts'
import { type Entry, isSamePosition, outermost } from './order.ts'
import { ownsHistory, Placement } from './placement.ts'
import { SameCalls } from './same-call.ts'
import { SpanTree } from './span-tree.ts'
import { Totals } from './totals.ts'
import { UsageBelow } from './usage-below.ts'

/** A span's place before and after newer spans were taken in. Both are one object if it did not move. */
export interface EntryChange {
  readonly before: Entry | undefined
  readonly after: Entry
}

/**
 * The spans of one trace, resolved against each other. What it says depends on which spans have arrived and never
 * on their order, and the work for a new span is in proportion to what that span changes.
 */
export class TraceHistory {
  readonly dialects = new Set<string>()
  readonly stated = new DimensionSources()
  private readonly tree = new SpanTree()
  private readonly errorCount = new ErrorCount(this.tree)
  readonly totals = new Totals(this.errorCount)
  private readonly sameCalls = new SameCalls(this.tree)
  private readonly usageBelow = new UsageBelow(this.tree)
  private readonly resolved = new Map<string, Operation>()
  private readonly placement = new Placement(this.tree, (spanId) => this.resolved.get(spanId))
  private readonly entries = new Map<string, Entry>()
  private arrived = new Set<string>()
  private conversationSource: Operation | undefined
  private outerAgent: Operation | undefined
  /** The span that started first, the root span, and the end of the span that ended last. */
  first: Operation | undefined
  root: Operation | undefined
  endNs = 0n

  constructor(
    readonly traceId: string,
    private readonly catalog: Catalog,
  ) {}

  /** The outermost span's, since a sub-agent may have a thread of its own. */
  get conversationId(): string | undefined {
    return this.conversationSource?.conversationId
  }

  get agent(): string | undefined {
    return this.outerAgent?.agentName
  }

  /** The spans that have been resolved. */
  get size(): number {
    return this.entries.size
  }

  get arrivedCount(): number {
    return this.tree.size
  }

  has(spanId: string): boolean {
    return this.tree.get(spanId) !== undefined
  }

  /** Whether the span tells of a call by itself. In the history, another span may stand for that call. */
  tellsOfCall(spanId: string): boolean {
    const kind = this.tree.get(spanId)?.kind
    return kind === 'model' || kind === 'tool'
  }

  /** A span as it counts in the history. */
  operation(spanId: string): Operation | undefined {
    return this.entries.get(spanId)?.operation
  }

  hasToolSpan(callId: string): boolean {
    return this.placement.hasToolSpan(callId)
  }

  /** Takes a span, or a fuller reading of one that it has. The work waits for `resolve`. */
  add(operation: Operation): void {
    this.tree.set(operation)
    this.arrived.add(operation.spanId)
    this.first = outermost(this.first, operation)
    if (operation.endNs > this.endNs) this.endNs = operation.endNs
    if (operation.dialect) this.dialects.add(operation.dialect)
    this.stated.add(operation)
    if (operation.parentSpanId === '') this.root = outermost(this.root, operation)
    if (operation.agentName) this.outerAgent = outermost(this.outerAgent, operation)
    if (operation.conversationId) this.conversationSource = conversationSourceOf(this.conversationSource, operation)
  }

  /** The name of the agent at work in a span, once that is known. */
  agentOf(spanId: string): string | undefined {
    const operation = this.tree.get(spanId)
    if (!operation) return undefined
    const line = [operation, ...this.tree.ancestors(operation)]
    return (line.find(({ kind }) => kind === 'agent') ?? line.find(({ agentName }) => agentName))?.agentName
  }

  /** Whether the agent at work in a span was started by a tool call, as a sub-agent is. */
  isDelegated(spanId: string): boolean {
    const operation = this.tree.get(spanId)
    const line = operation ? [operation, ...this.tree.ancestors(operation)] : []
    const agent = line.findIndex(({ kind }) => kind === 'agent')
    return agent >= 0 && line.slice(agent).some(({ kind }) => kind === 'tool')
  }

  /** Whether the span of the agent or tool that a span belongs to has yet to arrive. */
  isOwnerOpen(spanId: string): boolean {
    const operation = this.tree.get(spanId)
    return operation !== undefined && !this.tree.ancestors(operation).some(ownsHistory)
  }

  /** The id of the nearest span above this one that has not arrived. Empty if all have. */
  missingSpanAbove(spanId: string): string {
    const operation = this.tree.get(spanId)
    return operation ? (this.tree.ancestors(operation).at(-1) ?? operation).parentSpanId : ''
  }

  /** Forgets where the spans were placed, so that `resolve` gives them all anew. Returns the old places. */
  withdraw(): Entry[] {
    const withdrawn = [...this.entries.values()]
    for (const { operation } of withdrawn) {
      this.totals.count(operation, -1)
      this.arrived.add(operation.spanId)
    }
    this.entries.clear()
    return withdrawn
  }

  /** Takes in the spans that have arrived, and gives every place that they may have changed. */
  resolve(): EntryChange[] {
    const affected = this.takeAffected()
    for (const spanId of [...affected]) {
      const operation = this.read(spanId)
      if (!operation || isSameReading(operation, this.resolved.get(spanId))) continue
      this.resolved.set(spanId, operation)
      for (const toolId of this.placement.addCalls(operation)) affected.add(toolId)
    }
    return mapDefined(affected, (spanId) => this.place(spanId))
  }

  private takeAffected(): Set<string> {
    const arrived = mapDefined(this.arrived, (spanId) => this.tree.get(spanId))
    this.arrived = new Set()
    const withDescendants = new Set<string>()
    const include = (operation: Operation): boolean =>
      !withDescendants.has(operation.spanId) && Boolean(withDescendants.add(operation.spanId))
    const includeSubtree = (operation: Operation): void => {
      if (include(operation)) this.tree.descend(operation, include)
    }
    const others: Operation[] = []
    for (const operation of arrived) this.sameCalls.add(operation)
    for (const operation of arrived) {
      includeSubtree(operation)
      if (operation.kind === 'agent') this.placement.addAgent(operation).forEach(includeSubtree)
      others.push(...this.usageBelow.add(operation), ...this.placement.closingWith(operation))
      for (const other of this.sameCalls.affectedBy(operation)) {
        // Tools that ran inside a model span are placed by whether it still counts as one.
        if (other.kind === 'model') includeSubtree(other)
        else others.push(other)
      }
    }
    for (const { spanId } of others) withDescendants.add(spanId)
    return withDescendants
  }

  private read(spanId: string): Operation | undefined {
    const span = this.tree.get(spanId)
    if (!span) return undefined
    const operation = this.usageBelow.withoutRepeats(this.sameCalls.resolve(span))
    if (!operation.usage || operation.costUsd !== undefined || lacksUsage(operation)) return operation
    return { ...operation, costUsd: this.catalog.costOf(operation, operation.usage, operation.startNs) }
  }

  private place(spanId: string): EntryChange | undefined {
    const operation = this.resolved.get(spanId)
    if (!operation) return undefined
    this.errorCount.set(operation)
    const before = this.entries.get(spanId)
    const after = this.placement.place(operation, this.conversationId !== undefined)
    if (before?.operation === operation && before.lane === after.lane && isSamePosition(before, after))
      return { before, after: before }
    if (before) this.totals.count(before.operation, -1)
    this.totals.count(operation, 1)
    this.entries.set(spanId, after)
    return { before, after }
  }
}

/** The conversation that a trace of these spans belongs to. */
export function conversationOf(operations: readonly Operation[]): string | undefined {
  const naming = operations.filter(({ conversationId }) => conversationId)
  return naming.reduce<Operation | undefined>(conversationSourceOf, undefined)?.conversationId
}

/** An id that a sender gave comes before one that was worked out from the messages. */
function conversationSourceOf(a: Operation | undefined, b: Operation): Operation {
  if (!a || isImplied(a.conversationId) === isImplied(b.conversationId)) return outermost(a, b)
  return isImplied(a.conversationId) ? b : a
}

function isSameReading(a: Operation, b: Operation | undefined): boolean {
  if (a === b) return true
  if (!b) return false
  const fields = Object.keys(a) as (keyof Operation)[]
  return fields.length === Object.keys(b).length && fields.every((field) => a[field] === b[field])
}
