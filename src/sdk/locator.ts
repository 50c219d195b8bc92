import { isSpanContextValid, TraceFlags, trace } from '@opentelemetry/api'
import { LRUCache } from 'lru-cache'
import { partsOf } from '../dialects/message-text.ts'
import type { Operation } from '../dialects/operation.ts'
import { isUnique } from '../engine/conversations.ts'
import type { Question } from '../engine/gate/question.ts'
import type { Logger } from '../support/log.ts'
import type { OpenSpans } from './open-spans.ts'
import type { Claim, Known, RunId, Signals } from './signals.ts'

export type Whereabouts = Pick<Question, 'traceIds' | 'above' | 'agentSpanId' | 'isOwn'>

const MAX_REMEMBERED = 50_000

/** Finds the run that the application's code is in. Some frameworks, LangChain among them, make no span active. */
export class Locator {
  /** By the id of a call, and by its tool's name: the traces in which a model asked for one. */
  private readonly asking = new LRUCache<string, Set<string>>({ max: MAX_REMEMBERED })
  /** Up to two of the services that have named a conversation. With one, an id cannot mean another's. */
  private readonly services = new Set<string>()
  private hasWarnedOfSampling = false

  constructor(
    private readonly open: OpenSpans,
    private readonly signals: Signals,
    private readonly isWaiting: (traceId: string) => boolean,
    private readonly logger: Logger,
  ) {}

  note(operation: Operation): void {
    if (operation.conversationId !== undefined && this.services.size < 2) this.services.add(operation.service)
    if (operation.kind !== 'model') return
    for (const { id, name } of partsOf(operation.output, 'tool_call'))
      for (const key of id ? [`id ${id}`, `tool ${name}`] : [`tool ${name}`]) {
        const traceIds = this.asking.get(key) ?? new Set()
        this.asking.set(key, traceIds.add(operation.traceId))
        // Traces end about as fast as they begin, so a look at the oldest keeps the set small.
        const [oldest, next] = traceIds
        for (const traceId of [oldest, next]) {
          if (traceId === undefined || traceId === operation.traceId) continue
          traceIds.delete(traceId)
          if (this.isWaiting(traceId)) traceIds.add(traceId)
        }
      }
  }

  locate(tool: string, callId: string | undefined): Whereabouts {
    const guard = this.signals.currentGuard()
    const isOwn = guard?.owns
    const active = trace.getActiveSpan()?.spanContext()
    if (active && isSpanContextValid(active))
      return { traceIds: [active.traceId.toLowerCase()], ...this.open.placeOf(active.spanId), isOwn }
    const known = (callId && this.asking.get(`id ${callId}`)) || this.asking.get(`tool ${tool}`) || []
    const traceIds = [...known].filter((traceId) => this.isWaiting(traceId))
    if (!guard) return { traceIds }
    const own = traceIds.filter((traceId) => guard.traceIds.has(traceId))
    return { traceIds: own.length > 0 ? own : [...guard.traceIds].slice(-1), isOwn }
  }

  claimOn(run: RunId, known: readonly Known[]): Claim {
    if ('traceId' in run || isUnique(run.conversationId)) return {}
    if (run.service !== undefined) return { service: run.service }
    const active = trace.getActiveSpan()?.spanContext()
    const service = active && this.open.serviceOf(active.spanId)
    if (active && service !== undefined) return { service, traceId: active.traceId.toLowerCase() }
    if (this.services.size < 2) return { service: known[0]?.conversation?.services[0] }
    this.logger.warn('signal() was given a short conversation id, which several services may use. Add `service`.')
    return {}
  }

  /** By default even a caller's `traceparent` can turn recording off. */
  warnIfUnsampled(): void {
    const active = trace.getActiveSpan()?.spanContext()
    const isDropped = active && isSpanContextValid(active) && (active.traceFlags & TraceFlags.SAMPLED) === 0
    if (isDropped && !active.isRemote && !this.open.has(active.spanId) && !this.hasWarnedOfSampling) {
      this.hasWarnedOfSampling = true
      this.logger.warn('This trace is not sampled, so nothing guards it. Wrap your sampler in recordingAll().')
    }
  }
}
