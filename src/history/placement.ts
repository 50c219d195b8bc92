import { partsOf } from '../dialects/message-text.ts'
import type { Operation, ToolOperation } from '../dialects/operation.ts'
import { flatMap, mapDefined } from '../support/arrays.ts'
import { MultiMap } from '../support/multi-map.ts'
import { createInterner } from '../support/text.ts'
import { NS_PER_MS } from '../support/time.ts'
import { compareOperations, type Entry, type Position } from './order.ts'
import type { SpanTree } from './span-tree.ts'

/** Some SDKs round a span's start to the millisecond, so a span can seem to end just before one that it followed. */
export const CLOCK_SLACK_NS = 2n * NS_PER_MS
/** Also ends a walk round a cycle of parents. */
const MAX_CLOSING_DEPTH = 32

const internLane = createInterner()

/** Decides whose history a span belongs to, and where in it. */
export class Placement {
  private readonly agentIdsByName = new MultiMap<string, string>()
  private readonly toolIdsByCall = new MultiMap<string, string>()
  private readonly modelIdsByCall = new MultiMap<string, string>()

  /** `resolved` gives a span as it counts in the history: a wrapper is no longer a model call there. */
  constructor(
    private readonly tree: SpanTree,
    private readonly resolved: (spanId: string) => Operation | undefined,
  ) {}

  /** Takes note of an agent's span, and returns the namesake whose history it stops from joining the conversation's. */
  addAgent(agent: Operation): Operation[] {
    const key = agentKey(agent)
    const displaced = this.agentIdsByName.count(key) === 1 ? [...this.agentIdsByName.get(key)] : []
    this.agentIdsByName.add(key, agent.spanId)
    return mapDefined(displaced, (id) => this.tree.get(id))
  }

  /** Takes note of a resolved span, and returns the ids of the tool spans that it asked for. */
  addCalls(operation: Operation): string[] {
    if (operation.kind === 'tool' && operation.callId) this.toolIdsByCall.add(operation.callId, operation.spanId)
    if (operation.kind !== 'model') return []
    return flatMap(partsOf(operation.output, 'tool_call'), ({ id }) => {
      if (id === undefined) return []
      this.modelIdsByCall.add(id, operation.spanId)
      return [...this.toolIdsByCall.get(id)]
    })
  }

  hasToolSpan(callId: string): boolean {
    return this.toolIdsByCall.count(callId) > 0
  }

  place(operation: Operation, inConversation: boolean): Entry {
    const ancestors = this.tree.ancestors(operation)
    const { orderNs, turn } = this.positionOf(operation, ancestors)
    return { operation, lane: internLane(this.laneOf(operation, ancestors, inConversation)), orderNs, turn }
  }

  /**
   * A span belongs to the nearest agent above it. What runs inside a tool, a guardrail or an evaluator has a
   * history apart. Until an agent's span arrives, the id of the missing span above tells histories apart.
   */
  private laneOf(operation: Operation, ancestors: Operation[], inConversation: boolean): string {
    const owner = operation.kind === 'agent' ? operation : ancestors.find(ownsHistory)
    // Sessions that one caller started all log under that caller's span.
    if (operation.loggedBy && owner?.dialect !== operation.dialect) return `log ${operation.loggedBy}`
    if (owner) {
      // Namesakes in one trace may be parallel workers, whose histories must stay apart.
      const goesOn = inConversation && owner.kind === 'agent' && this.agentIdsByName.count(agentKey(owner)) === 1
      return goesOn ? `agent ${agentKey(owner)}` : laneUnder(owner.traceId, owner.spanId)
    }
    const top = ancestors.at(-1) ?? operation
    if (inConversation && top.parentSpanId === '') return `service ${top.service}`
    return laneUnder(top.traceId, top.parentSpanId || top.spanId)
  }

  private positionOf(operation: Operation, ancestors: Operation[]): Position {
    // With streaming, a tool can finish before the model call that asked for it.
    const request = operation.kind === 'tool' ? this.requestFor(operation, ancestors) : undefined
    if (request && operation.endNs < request.endNs + CLOCK_SLACK_NS) {
      const { orderNs, turn } = ownPosition(request)
      return { orderNs, turn: turn + 1 }
    }
    if (operation.kind === 'model') return ownPosition(operation)
    // Where times are whole milliseconds, a quick tool ends with the model call that asked for it, and no id links them.
    const isInstant = operation.kind === 'tool' && operation.startNs === operation.endNs && !operation.callId
    return { orderNs: this.closingNs(operation), turn: isInstant ? Number.MAX_SAFE_INTEGER : 0 }
  }

  /**
   * Its end, or just after the spans within it that seem to outlast it. It is put no later than that, or every span
   * that ended in between would change the past when it arrived.
   */
  private closingNs(operation: Operation, depth = 0): bigint {
    let closingNs = operation.endNs
    if (depth === MAX_CLOSING_DEPTH) return closingNs
    for (const child of this.tree.children(operation)) {
      const childNs = endTogether(child, operation) ? this.closingNs(child, depth + 1) : undefined
      if (childNs !== undefined && childNs >= closingNs) closingNs = childNs + 1n
    }
    return closingNs
  }

  /** The spans above one that has just arrived, whose place it may change. */
  closingWith(operation: Operation): Operation[] {
    const above: Operation[] = []
    for (let inner = operation; above.length < MAX_CLOSING_DEPTH; ) {
      const outer = this.tree.get(inner.parentSpanId)
      if (!outer || !endTogether(inner, outer)) break
      above.push(outer)
      inner = outer
    }
    return above
  }

  private requestFor(tool: ToolOperation, ancestors: Operation[]): Operation | undefined {
    let latest: Operation | undefined
    for (const id of tool.callId ? this.modelIdsByCall.get(tool.callId) : []) {
      const model = this.resolved(id)
      if (model?.kind !== 'model' || model.startNs > tool.startNs) continue
      if (!latest || compareOperations(model, latest) > 0) latest = model
    }
    if (latest) return latest
    const enclosing = ancestors.find(({ kind }) => kind !== 'other')
    const model = enclosing && this.resolved(enclosing.spanId)
    return model?.kind === 'model' ? model : undefined
  }
}

function endTogether(a: Operation, b: Operation): boolean {
  return a.endNs - b.endNs <= CLOCK_SLACK_NS && b.endNs - a.endNs <= CLOCK_SLACK_NS
}

/** Names the history of the spans under one, whether or not that has arrived. */
export function laneUnder(traceId: string, spanId: string): string {
  return `${traceId} ${spanId}`
}

export function ownsHistory(operation: Operation): boolean {
  return operation.kind === 'other'
    ? operation.isReview === true
    : operation.kind === 'agent' || operation.kind === 'tool'
}

function ownPosition(operation: Operation): Position {
  const { startNs, endNs } = operation
  if (operation.kind !== 'model') return { orderNs: endNs, turn: 0 }
  // Such a span's end is its rounded start plus its duration, which says nothing of order. Mocked models answer so fast.
  const isWithinRounding = startNs % NS_PER_MS === 0n && endNs - startNs < NS_PER_MS
  // Odd turns are left for the tools that a call asks for.
  return { orderNs: isWithinRounding ? startNs : endNs, turn: 2 * (operation.input?.length ?? 0) }
}

function agentKey(agent: Operation): string {
  return `${agent.service}\n${agent.agentName ?? ''}`
}
