import type { ModelOperation, Operation, OtherOperation, ToolOperation } from '../dialects/operation.ts'
import { MultiMap } from '../support/multi-map.ts'
import { compareOperations, outermost } from './order.ts'
import type { SpanTree } from './span-tree.ts'

type Call = ModelOperation | ToolOperation

/**
 * Makes a call count once where several spans tell of it: two instrumentations that wrap it, the client and server
 * of one MCP call, or one span exported twice under different ids. One span stands for the call, and takes from the
 * others what it lacks.
 */
export class SameCalls {
  private readonly twinIds = new MultiMap<string, string>()
  private mayHaveTwins = false

  constructor(private readonly tree: SpanTree) {}

  add(operation: Operation): void {
    const key = twinKey(operation)
    if (!key) return
    this.twinIds.add(key, operation.spanId)
    this.mayHaveTwins ||= this.twinIds.count(key) > 1
  }

  /** The spans whose reading may change because this one arrived, apart from its descendants. */
  affectedBy(operation: Operation): Operation[] {
    const affected: Operation[] = this.twinsOf(operation)
    for (const ancestor of this.tree.ancestors(operation)) {
      if (ancestor.kind === 'agent') break
      if (ancestor.kind === 'tool') affected.push(ancestor)
      if (ancestor.kind === 'model') affected.push(ancestor, ...this.modelsInside(ancestor))
    }
    return affected
  }

  /** The call with all that is known of it, or a plain span if another stands for it. */
  resolve(operation: Operation): Operation {
    if (operation.kind !== 'model' && operation.kind !== 'tool') return operation
    if (this.isWrapped(operation)) return asPlainSpan(operation)
    const twins = this.twinsOf(operation)
    // The twin that began first is the framework's own, and so has the right place in the trace.
    if (twins.some((twin) => outermost(twin, operation) === twin && !this.isWrapped(twin)))
      return asPlainSpan(operation)
    const nested = operation.kind === 'model' ? this.wrappersOf(operation) : this.repeatsInside(operation)
    return [...nested, ...twins].reduce(fillIn, operation)
  }

  /** The innermost model span is nearest the provider's own figures; the outermost tool span is the agent's. */
  private isWrapped(call: Call): boolean {
    if (call.kind === 'model') return this.modelsInside(call).length > 0
    const outer = this.tree.ancestors(call).find((ancestor) => ancestor.kind !== 'other')
    return outer?.kind === 'tool' && isSameToolCall(outer, call)
  }

  private modelsInside(wrapper: Operation): ModelOperation[] {
    const found: ModelOperation[] = []
    this.tree.descend(wrapper, (inner) => {
      if (inner.kind === 'model') found.push(inner)
      return inner.kind === 'model' || inner.kind === 'other'
    })
    return found
  }

  /** A wrapper around several attempts tells of the last. */
  private wrappersOf(call: ModelOperation): ModelOperation[] {
    const wrappers: ModelOperation[] = []
    for (const ancestor of this.tree.ancestors(call)) {
      if (ancestor.kind === 'other') continue
      if (ancestor.kind !== 'model') break
      const attempts = this.modelsInside(ancestor).filter((inner) => !this.isWrapped(inner))
      if (attempts.some((attempt) => compareOperations(attempt, call) > 0)) break
      const isCountedBelow = attempts.some((attempt) => attempt.usage)
      wrappers.push(isCountedBelow ? { ...ancestor, usage: undefined, costUsd: undefined } : ancestor)
    }
    return wrappers
  }

  private repeatsInside(call: ToolOperation): ToolOperation[] {
    const found: ToolOperation[] = []
    this.tree.descend(call, (inner) => {
      const isRepeat = inner.kind === 'tool' && isSameToolCall(call, inner)
      if (isRepeat) found.push(inner)
      return isRepeat || inner.kind === 'other'
    })
    return found.sort(compareOperations)
  }

  private twinsOf(operation: Operation): Call[] {
    if (!this.mayHaveTwins) return []
    const key = twinKey(operation)
    const twins: Call[] = []
    for (const id of key ? this.twinIds.get(key) : []) {
      const other = this.tree.get(id)
      if (other && id !== operation.spanId && areTwins(operation, other)) twins.push(other as Call)
    }
    return twins.sort(compareOperations)
  }
}

/** Ids such as `call_0` come round again, so twins must also have run at the same time. */
function twinKey(operation: Operation): string | undefined {
  if (operation.kind === 'tool' && operation.callId) return `tool ${operation.toolName} ${operation.callId}`
  if (operation.kind === 'model' && operation.responseId) return `response ${operation.responseId}`
  if (operation.kind !== 'model' && operation.kind !== 'tool') return undefined
  return operation.endNs > operation.startNs ? `${operation.kind} ${operation.startNs} ${operation.endNs}` : undefined
}

function areTwins(a: Operation, b: Operation): boolean {
  if (twinKey(a) !== twinKey(b) || a.startNs >= b.endNs || b.startNs >= a.endNs) return false
  if (a.kind === 'tool' && b.kind === 'tool') {
    if (a.callId) return a.parentSpanId === b.parentSpanId && agree(a.result, b.result)
    const isKnown = a.arguments !== undefined && a.result !== undefined
    return isKnown && a.toolName === b.toolName && a.arguments === b.arguments && a.result === b.result
  }
  if (a.kind !== 'model' || b.kind !== 'model') return false
  if (a.responseId) return agree(a.usage?.inputTokens, b.usage?.inputTokens) || a.parentSpanId === b.parentSpanId
  const content = contentKey(a)
  return content !== undefined && a.parentSpanId === b.parentSpanId && content === contentKey(b)
}

function agree<T>(a: T | undefined, b: T | undefined): boolean {
  return a === undefined || b === undefined || a === b
}

function contentKey(call: ModelOperation): string | undefined {
  if (!call.output) return undefined
  return [call.model, call.input?.at(-1)?.hash, ...call.output.map((message) => message.hash)].join()
}

function isSameToolCall(outer: ToolOperation, inner: ToolOperation): boolean {
  return outer.toolName === inner.toolName || (outer.callId !== undefined && outer.callId === inner.callId)
}

/** What a span says of itself, as against the call that it tells of. */
const OWN_FIELDS = new Set(['signals', 'gaps'])

function fillIn<T extends Call>(call: T, other: Call): T {
  const filled = { ...call } as Record<string, unknown>
  for (const [field, value] of Object.entries(other)) if (!OWN_FIELDS.has(field)) filled[field] ??= value
  return filled as T
}

function asPlainSpan(call: Call): OtherOperation {
  const { traceId, spanId, parentSpanId, name, service, startNs, endNs, dialect, agentName, signals } = call
  return { kind: 'other', traceId, spanId, parentSpanId, name, service, startNs, endNs, dialect, agentName, signals }
}
