import { AsyncLocalStorage } from 'node:async_hooks'
import { LRUCache } from 'lru-cache'
import type { Severity } from '../detectors/incident.ts'
import { type Finding, isAtLeast } from '../findings/finding.ts'
import { FindingError } from './finding-error.ts'

export type RunId = { readonly traceId: string } | { readonly conversationId: string }

/** A signal that waits for a finding. */
interface Watch {
  readonly controller: AbortController
  readonly severity: Severity
}

const MAX_RUNS = 10_000
const MAX_GUARDED_SPANS = 50_000

/** The abort signals of traces, conversations and guards. Past the bounds, the longest idle are let go. */
export class Signals {
  private readonly watches = new LRUCache<string, readonly Watch[]>({ max: MAX_RUNS })
  /** By span: the guards whose work it is. */
  private readonly owners = new LRUCache<string, readonly Watch[]>({ max: MAX_GUARDED_SPANS })
  private readonly guards = new AsyncLocalStorage<readonly Watch[]>()

  /** `known` holds the findings so far, which abort it at once. */
  of(run: RunId, severity: Severity, known: readonly Finding[]): AbortSignal {
    const key = keyOf(run)
    const earlier = this.watchesOn(key).find((watch) => watch.severity === severity)
    const watch = earlier ?? { controller: new AbortController(), severity }
    if (!earlier) this.watches.set(key, [...this.watchesOn(key), watch])
    for (const finding of known) if (keysOf(finding).includes(key)) consider(watch, finding)
    return watch.controller.signal
  }

  guard<Result>(severity: Severity, work: (signal: AbortSignal) => Result): Result {
    const watch = { controller: new AbortController(), severity }
    return this.guards.run([...(this.guards.getStore() ?? []), watch], work, watch.controller.signal)
  }

  /** Ties a span to the guards inside which it starts or, where the context was lost, to those of its parent. */
  noteStart(spanId: string, parentId: string): void {
    const guards = this.guards.getStore() ?? this.owners.get(parentId)
    if (guards) this.owners.set(spanId, guards)
  }

  /** Keeps a run's signals from being the longest idle. */
  noteActivity(run: RunId): void {
    this.watches.get(keyOf(run))
  }

  tell(finding: Finding): void {
    for (const key of keysOf(finding)) for (const watch of this.watchesOn(key)) consider(watch, finding)
    for (const spanId of [finding.span_id, finding.last_span_id])
      for (const watch of this.owners.get(spanId) ?? []) consider(watch, finding)
  }

  forget(run: RunId): void {
    this.watches.delete(keyOf(run))
  }

  private watchesOn(key: string): readonly Watch[] {
    return this.watches.get(key) ?? []
  }
}

function consider({ controller, severity }: Watch, finding: Finding): void {
  const isDue = finding.status === 'active' && isAtLeast(finding.severity, severity)
  if (isDue && !controller.signal.aborted) controller.abort(new FindingError(structuredClone(finding)))
}

function keyOf(run: RunId): string {
  return 'traceId' in run ? `trace ${run.traceId.toLowerCase()}` : `conversation ${run.conversationId}`
}

/** An incident concerns the trace in which it was found, the one in which it goes on, and their conversation. */
function keysOf({ trace_id, last_trace_id, conversation_id }: Finding): string[] {
  const traces = [keyOf({ traceId: trace_id }), keyOf({ traceId: last_trace_id })]
  return conversation_id === null ? traces : [...traces, keyOf({ conversationId: conversation_id })]
}
