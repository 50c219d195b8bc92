import { AsyncLocalStorage } from 'node:async_hooks'
import { LRUCache } from 'lru-cache'
import type { Severity } from '../detectors/incident.ts'
import { type Finding, isAtLeast } from '../findings/finding.ts'
import { FindingError } from './finding-error.ts'

export type RunId = { readonly traceId: string } | { readonly conversationId: string }

/** A signal that waits for a finding. One that is `shared` goes to all who ask for that run and severity. */
interface Watch {
  readonly controller: AbortController
  readonly severity: Severity
  readonly shared: boolean
}

const MAX_RUNS = 10_000
const MAX_WATCHES_OF_RUN = 1000

/** The abort signals of traces and conversations. Past the bounds, the longest idle are let go. */
export class Signals {
  private readonly watches = new LRUCache<string, readonly Watch[]>({ max: MAX_RUNS })
  private readonly guards = new AsyncLocalStorage<readonly Watch[]>()

  /** `known` holds the findings so far, which abort it at once. */
  of(run: RunId, severity: Severity, known: readonly Finding[]): AbortSignal {
    const key = keyOf(run)
    const earlier = this.watchesOn(key).find((watch) => watch.shared && watch.severity === severity)
    const watch = earlier ?? { controller: new AbortController(), severity, shared: true }
    this.add(key, watch)
    for (const finding of known) if (keysOf(finding).includes(key)) consider(watch, finding)
    return watch.controller.signal
  }

  guard<Result>(severity: Severity, work: (signal: AbortSignal) => Result): Result {
    const watch = { controller: new AbortController(), severity, shared: false }
    return this.guards.run([...(this.guards.getStore() ?? []), watch], work, watch.controller.signal)
  }

  /** Ties the trace to the guards inside which its span starts. */
  noteStart(traceId: string): void {
    for (const watch of this.guards.getStore() ?? []) this.add(keyOf({ traceId }), watch)
  }

  /** Keeps a run's signals from being the longest idle. */
  noteActivity(run: RunId): void {
    this.watches.get(keyOf(run))
  }

  tell(finding: Finding): void {
    for (const key of keysOf(finding)) for (const watch of this.watchesOn(key)) consider(watch, finding)
  }

  forget(run: RunId): void {
    this.watches.delete(keyOf(run))
  }

  private watchesOn(key: string): readonly Watch[] {
    return this.watches.get(key) ?? []
  }

  private add(key: string, watch: Watch): void {
    const known = this.watchesOn(key)
    if (!known.includes(watch)) this.watches.set(key, [...known, watch].slice(-MAX_WATCHES_OF_RUN))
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
