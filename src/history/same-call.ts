import { callsTools } from '../dialects/message-text.ts'
import type { ModelOperation, Operation, OtherOperation, ToolOperation } from '../dialects/operation.ts'
import { MultiMap } from '../support/multi-map.ts'
import { compareOperations, outermost } from './order.ts'
import type { SpanTree } from './span-tree.ts'

type Call = ModelOperation | ToolOperation

/** What can stand for a call, best first. */
const [OWN_SPAN, LOGGED, OUTPUT_ONLY] = [0, 1, 2]

/**
 * Makes a call count once where several spans tell of it: two instrumentations that wrap it, the client and server
 * of one MCP call, a span and a log record, or one span exported twice. One span stands for the call, and takes from the
 * others what it lacks.
 */
export class SameCalls {
  private readonly twinIds = new MultiMap<string, string>()
  private mayHaveTwins = false

  constructor(private readonly tree: SpanTree) {}

  add(operation: Operation): void {
    for (const key of twinKeys(operation)) {
      this.twinIds.add(key, operation.spanId)
      this.mayHaveTwins ||= this.twinIds.count(key) > 1
    }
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
    if (twins.some((twin) => outranks(twin, operation) && !this.isWrapped(twin))) return asPlainSpan(operation)
    const nested = operation.kind === 'model' ? this.wrappersOf(operation) : this.repeatsInside(operation)
    const call = [...nested, ...twins].reduce(fillIn, operation)
    return call.kind === 'model' && this.runsWholeLoop(call) ? { ...call, isUsageSummed: true } : call
  }

  /** A model span that has tool calls inside it, and does not end by asking for tools, went on after their results. */
  private runsWholeLoop(call: ModelOperation): boolean {
    if (!call.usage || call.finishReason === 'tool_call' || callsTools(call.output)) return false
    let hasTools = false
    this.tree.descend(call, ({ kind }) => {
      hasTools ||= kind === 'tool'
      return kind === 'other'
    })
    return hasTools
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
      if (inner.kind === 'model' && !inner.isOutputOnly) found.push(inner)
      return inner.kind === 'model' || (inner.kind === 'other' && !inner.isReview)
    })
    return found
  }

  /** A wrapper around several attempts tells of the last. */
  private wrappersOf(call: ModelOperation): ModelOperation[] {
    const wrappers: ModelOperation[] = []
    for (const ancestor of this.tree.ancestors(call)) {
      if (ancestor.kind === 'other' && !ancestor.isReview) continue
      if (ancestor.kind !== 'model') break
      const attempts = this.modelsInside(ancestor).filter((inner) => !this.isWrapped(inner))
      if (attempts.some((attempt) => compareOperations(attempt, call) > 0)) break
      const isCountedBelow = attempts.some((attempt) => attempt.usage)
      const costUsd = attempts.length === 1 ? ancestor.costUsd : undefined
      wrappers.push(isCountedBelow ? { ...ancestor, usage: undefined, isUsageSummed: undefined, costUsd } : ancestor)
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
    const twins: Call[] = []
    for (const id of new Set(twinKeys(operation).flatMap((key) => [...this.twinIds.get(key)]))) {
      const other = this.tree.get(id)
      if (other && id !== operation.spanId && areTwins(operation, other)) twins.push(other as Call)
    }
    return twins.sort(compareOperations)
  }
}

/** Spans that may be twins share an id, or else their times. A proxy can give one response two ids. */
function twinKeys(operation: Operation): string[] {
  if (operation.kind !== 'model' && operation.kind !== 'tool') return []
  if (operation.kind === 'tool' && operation.callId) return [keyOf('tool', operation.toolName, operation.callId)]
  const { kind, startNs, endNs } = operation
  const keys = endNs > startNs ? [keyOf(kind, startNs, endNs)] : []
  return operation.kind === 'model' && operation.responseId ? [...keys, keyOf('response', operation.responseId)] : keys
}

/** A template would keep each piece and each joint, in four times the memory. */
function keyOf(...parts: (string | bigint)[]): string {
  return parts.join(' ')
}

/** Ids such as `call_0` come round again, so twins must also have run at the same time, unless one only reports. */
function areTwins(a: Operation, b: Operation): boolean {
  const isReport = rankOf(a) !== OWN_SPAN || rankOf(b) !== OWN_SPAN
  const overlap = a.startNs < b.endNs && b.startNs < a.endNs
  const areSiblings = a.parentSpanId === b.parentSpanId
  if (a.kind === 'tool' && b.kind === 'tool') {
    if (a.callId) return a.callId === b.callId && (isReport || (overlap && areSiblings && agree(a.result, b.result)))
    const isKnown = overlap && a.arguments !== undefined && a.result !== undefined
    return isKnown && a.toolName === b.toolName && a.arguments === b.arguments && a.result === b.result
  }
  if (a.kind !== 'model' || b.kind !== 'model') return false
  if (a.responseId && a.responseId === b.responseId) {
    // Two records of requests are two calls, even where a gateway gives them one id.
    if (isReport && !(rankOf(a) === LOGGED && rankOf(b) === LOGGED)) return true
    return overlap && (areSiblings || agree(a.usage?.inputTokens, b.usage?.inputTokens))
  }
  if (a.responseId && b.responseId && !a.input) return false
  const content = contentKey(a)
  return overlap && areSiblings && content !== undefined && content === contentKey(b)
}

function rankOf(operation: Operation): number {
  if (operation.kind === 'model' && operation.isOutputOnly) return OUTPUT_ONLY
  return operation.loggedBy ? LOGGED : OWN_SPAN
}

/** Of equals, the twin that began first is the framework's own, and so has the right place in the trace. */
function outranks(twin: Call, call: Call): boolean {
  return rankOf(twin) === rankOf(call) ? outermost(twin, call) === twin : rankOf(twin) < rankOf(call)
}

function agree<T>(a: T | undefined, b: T | undefined): boolean {
  return a === undefined || b === undefined || a === b
}

function contentKey(call: ModelOperation): string | undefined {
  if (!call.output) return undefined
  return [call.model, call.input?.at(-1)?.hash, ...call.output.map((message) => message.hash)].join()
}

function isSameToolCall(outer: ToolOperation, inner: ToolOperation): boolean {
  // A sub-agent may call the tool that it runs in.
  if (outer.callId && inner.callId && outer.callId !== inner.callId && outer.dialect === inner.dialect) return false
  if (outer.toolName === inner.toolName || (outer.callId !== undefined && outer.callId === inner.callId)) return true
  // A client puts its server's name before a tool's, and a wrapper under any name passes the call on as it is.
  const prefix = outer.toolName.endsWith(inner.toolName) ? outer.toolName.slice(0, -inner.toolName.length) : ''
  if (/[-_./:]$/.test(prefix) && (inner.dialect === 'mcp' || inner.arguments === outer.arguments)) return true
  return (
    inner.arguments !== undefined &&
    inner.result !== undefined &&
    inner.arguments === outer.arguments &&
    inner.result === outer.result
  )
}

/** What a span says of itself, as against the call that it tells of. */
const OWN_FIELDS = new Set(['signals', 'dimensions', 'gaps', 'loggedBy', 'isOutputOnly'])

function fillIn<T extends Call>(call: T, other: Call): T {
  const filled = { ...call } as Record<string, unknown>
  const offered = other.kind === 'model' && other.isOutputOnly ? { output: other.output } : other
  for (const [field, value] of Object.entries(offered)) if (!OWN_FIELDS.has(field)) filled[field] ??= value
  if (call.kind === 'tool' && other.kind === 'tool') {
    // A log record has all the arguments, where a span may have only the main one.
    if (other.loggedBy) filled.arguments = other.arguments ?? call.arguments
    if (call.result === undefined && other.gaps?.includes('truncated')) filled.gaps = other.gaps
  }
  return filled as T
}

function asPlainSpan(call: Call): OtherOperation {
  const { traceId, spanId, parentSpanId, name, service, startNs, endNs, dialect, agentName, signals } = call
  return { kind: 'other', traceId, spanId, parentSpanId, name, service, startNs, endNs, dialect, agentName, signals }
}
