import { limitsOf, type PipelineSettings } from '../config/pipeline-settings.ts'
import { createGate, type Setup } from '../config/setup.ts'
import type { Operation } from '../dialects/operation.ts'
import type { Conversation } from '../engine/conversations.ts'
import { Engine } from '../engine/engine.ts'
import type { Gate } from '../engine/gate/gate.ts'
import { HistoryCache } from '../engine/history-cache.ts'
import type { Run } from '../engine/run.ts'
import { Scheduler } from '../engine/scheduler.ts'
import type { Finding, FindingChange } from '../findings/finding.ts'
import { systemClock } from '../support/clock.ts'
import type { Logger } from '../support/log.ts'
import { PastSpending } from './past-spending.ts'
import type { Known, RunId } from './signals.ts'

export interface RunHooks {
  readonly logger: Logger
  /** `run` holds the run's findings, in every status. */
  onChanges(changes: readonly FindingChange[], run: Known): void
  isOpen(spanId: string): boolean
  /** A conversation has left memory. */
  onLeft(conversation: Conversation): void
  /** A trace that has ended has left memory. */
  onOver(traceId: string): void
  onError(error: unknown): void
}

const EVICT_EVERY_MS = 1000

/** The runs of one application, checked as their spans end. With no storage, one that leaves memory keeps only its spending. */
export class Runs {
  readonly scheduler: Scheduler
  readonly gate: Gate
  private readonly engine: Engine
  private readonly cache: HistoryCache
  private readonly pastSpending: PastSpending
  private evictAt = 0

  constructor(
    setup: Setup,
    settings: PipelineSettings,
    private readonly hooks: RunHooks,
  ) {
    this.engine = new Engine(setup.plan, setup.services)
    this.gate = createGate(this.engine, setup)
    this.cache = new HistoryCache(this.engine, limitsOf(settings))
    this.pastSpending = new PastSpending(this.engine, setup)
    this.scheduler = new Scheduler(
      systemClock,
      ({ changes }, run) => {
        if (changes.length > 0) hooks.onChanges(changes, this.knownOf(run))
      },
      hooks.onError,
    )
  }

  add(operation: Operation): void {
    // An application's web requests and queries must not crowd its agents out of memory.
    if (isPlain(operation) && !this.engine.trace(operation.traceId)) return
    const now = performance.now()
    this.cache.add(operation, now)
    const carried = this.pastSpending.carriedTo(operation.traceId)
    if (carried) this.engine.carry(operation.traceId, carried)
    for (const run of this.engine.takeChanged()) this.scheduler.checkNow(run)
    if (now >= this.evictAt || this.cache.bytes > this.cache.limits.maxBytes) this.evict(now, operation.traceId)
  }

  /** For a trace in a conversation, those of the whole conversation. */
  findingsAround(run: RunId): Known[] {
    const { engine } = this
    const runs = 'traceId' in run ? [engine.runOf(run.traceId.toLowerCase())] : engine.runsNamed(run.conversationId)
    return runs.flatMap((each) => (each ? [this.knownOf(each)] : []))
  }

  /** Whether a model call of the trace still waits for a tool. */
  isWaiting(traceId: string): boolean {
    const run = this.engine.runOf(traceId)
    if (run?.hasTextWork) return true
    for (const lane of run?.history.lanesOf(traceId) ?? [])
      if (lane.builder.unfinished?.first.traceId === traceId) return true
    return false
  }

  private knownOf(run: Run): Known {
    return { findings: findingsIn(run), conversation: this.engine.conversationOf(run) }
  }

  /** An agent that waits for a slow tool or an approval is silent, and must not forget what it has paid. */
  private isAtWork({ traces, history }: Run): boolean {
    return [...traces.values()].some(({ traceId, history: trace }) => {
      const spanIds = [...history.lanesOf(traceId)].map((lane) => lane.sequence.entries[0]?.operation.spanId ?? '')
      return !trace.root && spanIds.some((spanId) => this.hooks.isOpen(trace.missingSpanAbove(spanId)))
    })
  }

  private evict(now: number, newestTraceId: string): void {
    this.evictAt = now + EVICT_EVERY_MS
    this.cache.evict(now, (run, isShort) => {
      if (!isShort && this.isAtWork(run)) return false
      this.release(run)
      return true
    })
    // Eviction spares a giant that is still going, but an application's memory needs a firm bound.
    const newest = this.engine.runOf(newestTraceId)
    if (!newest || this.cache.bytesOf(newest) <= this.cache.limits.maxBytes) return
    this.release(newest)
    this.cache.drop(newest)
    this.hooks.logger.warn('A run outgrew pipeline.history_mb, so its checks start afresh.', {
      trace_id: newestTraceId,
    })
  }

  private release(run: Run): void {
    this.scheduler.forget(run)
    this.pastSpending.remember(run)
    const conversation = this.engine.conversationOf(run)
    if (conversation) this.hooks.onLeft(conversation)
    for (const { traceId, history } of run.traces.values()) if (history.root) this.hooks.onOver(traceId)
  }
}

function isPlain({ kind, dialect, signals, conversationId }: Operation): boolean {
  return kind === 'other' && !dialect && !signals && !conversationId
}

function findingsIn(run: Run): Finding[] {
  return [...run.traces.values()].flatMap(({ findings }) => [...findings.values()])
}
