import { AsyncLocalStorage } from 'node:async_hooks'
import { LRUCache } from 'lru-cache'
import type { Choice } from '../config/guardrail-settings.ts'
import type { Severity } from '../detectors/incident.ts'
import type { Operation } from '../dialects/operation.ts'
import { type Conversation, isUnique } from '../engine/conversations.ts'
import { type Finding, isAtLeast } from '../findings/finding.ts'
import { FindingError } from './finding-error.ts'

export type RunId =
  | { readonly traceId: string }
  | {
      readonly conversationId: string
      /** Its `service.name`, where several services in the process may use one short id. */
      readonly service?: string
    }

/** Which findings abort a signal. */
export interface Trigger {
  readonly severity: Severity
  readonly isChosen: Choice
  /** Equal for equal triggers. */
  readonly key: string
}

/** Whose conversation a short id means. With neither, it is that of the next span to name it. */
export interface Claim {
  service?: string
  /** The trace from which the signal was asked for. If that names the conversation, it tells best. */
  readonly traceId?: string
}

/** A signal that waits for a finding. */
interface Watch {
  readonly controller: AbortController
  readonly trigger: Trigger
  readonly claim?: Claim
  /** Of a guard: those that it has started spans in, the latest last. */
  readonly traceIds?: Set<string>
}

export interface Guard {
  readonly traceIds: ReadonlySet<string>
  owns(spanId: string): boolean
}

/** A run's findings, with its conversation if it is one. */
export interface Known {
  readonly findings: readonly Finding[]
  readonly conversation: Conversation | undefined
}

const MAX_RUNS = 10_000
const MAX_GUARDED_SPANS = 50_000
const MAX_TRACES_OF_GUARD = 1000

/** The abort signals of traces, conversations and guards. Past the bounds, the longest idle are let go. */
export class Signals {
  private readonly watches = new LRUCache<string, readonly Watch[]>({ max: MAX_RUNS })
  /** By span: the guards whose work it is. */
  private readonly owners = new LRUCache<string, readonly Watch[]>({ max: MAX_GUARDED_SPANS })
  private readonly guards = new AsyncLocalStorage<readonly Watch[]>()

  /** The findings that are `known` abort it at once. */
  of(run: RunId, trigger: Trigger, known: readonly Known[], given: Claim): AbortSignal {
    const key = keyOf(run)
    const claim = 'conversationId' in run && !isUnique(run.conversationId) ? given : undefined
    const earlier = this.watchesOn(key).find(
      (watch) => watch.trigger.key === trigger.key && watch.claim?.service === claim?.service,
    )
    const watch = earlier ?? { controller: new AbortController(), trigger, claim }
    if (!earlier) this.watches.set(key, [...this.watchesOn(key), watch])
    for (const { findings, conversation } of known)
      for (const finding of findings)
        if (keysOf(finding).includes(key) && isOn(watch, conversation, finding)) consider(watch, finding)
    return watch.controller.signal
  }

  guard<Result>(trigger: Trigger, work: (signal: AbortSignal) => Result): Result {
    const watch = { controller: new AbortController(), trigger, traceIds: new Set<string>() }
    return this.guards.run([...(this.guards.getStore() ?? []), watch], work, watch.controller.signal)
  }

  /** The innermost that the caller is in. */
  currentGuard(): Guard | undefined {
    const watch = this.guards.getStore()?.at(-1)
    const owns = (spanId: string): boolean => this.owners.peek(spanId)?.some((owner) => owner === watch) ?? false
    return watch?.traceIds && { traceIds: watch.traceIds, owns }
  }

  /** Ties a span to the guards inside which it starts or, where the context was lost, to those of its parent. */
  noteStart(traceId: string, spanId: string, parentId: string): void {
    const guards = this.guards.getStore() ?? this.owners.get(parentId)
    if (!guards) return
    this.owners.set(spanId, guards)
    for (const { traceIds } of guards) {
      traceIds?.delete(traceId)
      traceIds?.add(traceId)
      const [oldest = ''] = traceIds ?? []
      if (traceIds && traceIds.size > MAX_TRACES_OF_GUARD) traceIds.delete(oldest)
    }
  }

  /** Keeps a run's signals from being the longest idle, and settles whose conversation they mean. */
  noteActivity({ traceId, conversationId, service }: Operation): void {
    this.watches.get(keyOf({ traceId }))
    if (conversationId === undefined) return
    for (const { claim } of this.watchesOn(keyOf({ conversationId })))
      if (claim && (claim.service === undefined || claim.traceId === traceId)) claim.service = service
  }

  tell(finding: Finding, conversation: Conversation | undefined): void {
    for (const key of keysOf(finding)) {
      for (const watch of this.watchesOn(key)) if (isOn(watch, conversation, finding)) consider(watch, finding)
      // An abort cannot be undone, but whoever asks next must not be stopped for what was disproved.
      if (finding.status !== 'active') this.drop(key, (watch) => causeOf(watch)?.id === finding.id)
    }
    for (const spanId of [finding.span_id, finding.last_span_id])
      for (const watch of this.owners.get(spanId) ?? []) consider(watch, finding)
  }

  forgetTrace(traceId: string): void {
    this.watches.delete(keyOf({ traceId }))
  }

  /** A short id comes round again, and its next conversation must not start out aborted. */
  forgetConversation({ id, services }: Conversation): void {
    this.drop(
      keyOf({ conversationId: id }),
      ({ claim, controller }) => controller.signal.aborted && services.some((service) => service === claim?.service),
    )
  }

  private drop(key: string, isOver: (watch: Watch) => boolean): void {
    const watches = this.watchesOn(key)
    if (watches.some(isOver))
      this.watches.set(
        key,
        watches.filter((watch) => !isOver(watch)),
      )
  }

  private watchesOn(key: string): readonly Watch[] {
    return this.watches.get(key) ?? []
  }
}

function isOn({ claim }: Watch, conversation: Conversation | undefined, { service }: Finding): boolean {
  return !claim || (conversation?.services ?? [service]).some((each) => each === claim.service)
}

function causeOf({ controller: { signal } }: Watch): Finding | undefined {
  return signal.reason instanceof FindingError ? signal.reason.finding : undefined
}

function consider({ controller, trigger }: Watch, finding: Finding): void {
  const isDue =
    finding.status === 'active' && isAtLeast(finding.severity, trigger.severity) && trigger.isChosen(finding)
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
