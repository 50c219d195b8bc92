import { LRUCache } from 'lru-cache'
import type { Operation } from '../dialects/operation.ts'
import { parentIdOf } from './convert.ts'
import type { OtelSpan } from './otel.ts'

interface OpenSpan {
  /** Weak, since an application may never end a span. */
  readonly span: WeakRef<OtelSpan>
  readonly parentId: string
  reading?: { readonly attributeCount: number; readonly facts: Facts }
}

type Facts = Pick<Operation, 'kind' | 'parentSpanId' | 'agentName' | 'conversationId' | 'service'> & {
  readonly budgetUsd?: number
  readonly allowedActions?: readonly string[]
}

const MAX_OPEN_SPANS = 20_000
const MAX_DEPTH = 64

/** The spans that have started and not ended. They tell early what a server learns only when an agent ends. */
export class OpenSpans {
  private readonly open = new LRUCache<string, OpenSpan>({ max: MAX_OPEN_SPANS })

  constructor(private readonly read: (span: OtelSpan) => Operation | undefined) {}

  start(span: OtelSpan): void {
    this.open.set(span.spanContext().spanId, { span: new WeakRef(span), parentId: parentIdOf(span) })
  }

  end(span: OtelSpan): void {
    this.open.delete(span.spanContext().spanId)
  }

  has(spanId: string): boolean {
    return this.open.peek(spanId)?.span.deref() !== undefined
  }

  serviceOf(spanId: string): string | undefined {
    const open = this.open.get(spanId)
    return open && this.factsOf(open)?.service
  }

  /** The spans from this one up to that which owns its history: an agent's, or that of a tool around the innermost. */
  placeOf(spanId: string): { above: string[]; agentSpanId?: string } {
    const above: string[] = []
    let tools = 0
    for (let id = spanId, open = this.open.get(id); open && above.length < MAX_DEPTH; open = this.open.get(id)) {
      above.push(id)
      const kind = this.factsOf(open)?.kind
      if (kind === 'agent') return { above, agentSpanId: id }
      if (kind === 'tool' && ++tools > 1) break
      id = open.parentId
    }
    return { above }
  }

  /** Adds the agent's name, the conversation and the limits that the spans above it state. */
  complete(operation: Operation): Operation {
    if (operation.kind === 'other') return operation
    const above = this.factsAbove(operation.parentSpanId)
    const agent = above.find(({ kind }) => kind === 'agent') ?? above.find(({ agentName }) => agentName)
    const { signals } = operation
    const budgetUsd = signals?.budgetUsd ?? above.find((facts) => facts.budgetUsd !== undefined)?.budgetUsd
    const allowedActions = signals?.allowedActions ?? allowedBy(operation, above)
    return {
      ...operation,
      agentName: operation.agentName ?? (operation.kind === 'agent' ? undefined : agent?.agentName),
      conversationId:
        above.findLast(({ conversationId }) => conversationId)?.conversationId ?? operation.conversationId,
      signals: budgetUsd === undefined && !allowedActions ? signals : { ...signals, budgetUsd, allowedActions },
    }
  }

  /** Nearest first. */
  private factsAbove(parentId: string): Facts[] {
    const found: Facts[] = []
    let parent = this.open.get(parentId)
    for (let depth = 0; parent && depth < MAX_DEPTH; depth++) {
      const facts = this.factsOf(parent)
      if (facts) found.push(facts)
      parent = this.open.get(parent.parentId)
    }
    return found
  }

  /** A span is read again when it has gained attributes, as many are set just after it starts. */
  private factsOf(open: OpenSpan): Facts | undefined {
    const span = open.span.deref()
    const attributeCount = Object.keys(span?.attributes ?? {}).length
    const operation = span && attributeCount !== open.reading?.attributeCount ? this.read(span) : undefined
    if (operation) {
      const {
        kind,
        parentSpanId,
        agentName,
        conversationId,
        service,
        signals: { budgetUsd, allowedActions } = {},
      } = operation
      const facts = { kind, parentSpanId, agentName, conversationId, service, budgetUsd, allowedActions }
      open.reading = { attributeCount, facts }
    }
    return open.reading?.facts
  }
}

/** A list on an agent's span is that agent's own; one on a plain root span is for the whole run. */
function allowedBy(operation: Operation, above: readonly Facts[]): readonly string[] | undefined {
  if (operation.kind === 'agent') return undefined
  const owner = above.find(({ kind }) => kind === 'agent' || kind === 'tool')
  const plainRoot = above.find(({ kind, parentSpanId }) => kind === 'other' && parentSpanId === '')
  return (owner?.kind === 'agent' ? owner.allowedActions : undefined) ?? plainRoot?.allowedActions
}
