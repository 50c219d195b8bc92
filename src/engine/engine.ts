import { LRUCache } from 'lru-cache'
import type { DetectorPlan } from '../detectors/plan.ts'
import type { Operation } from '../dialects/operation.ts'
import type { Finding } from '../findings/finding.ts'
import { digest } from '../support/hash.ts'
import type { EngineServices } from './check-runner.ts'
import { Run } from './run.ts'
import { TraceState } from './trace-state.ts'

const CLOSED_REMEMBERED = 10_000

/**
 * Sorts mapped spans into runs. `serve`, `analyze`, `replay` and the SDK all check spans through it, and differ only
 * in where the spans come from and when a run's checks are run.
 */
export class Engine {
  private readonly runOfTrace = new Map<string, Run>()
  private readonly runOfConversation = new Map<string, Run>()
  private changed = new Set<Run>()
  private closed: LRUCache<string, true> | undefined

  constructor(
    private readonly plan: DetectorPlan,
    private readonly services: EngineServices,
  ) {}

  runOf(traceId: string): Run | undefined {
    return this.runOfTrace.get(traceId)
  }

  conversation(conversationId: string): Run | undefined {
    return this.runOfConversation.get(conversationId)
  }

  trace(traceId: string): TraceState | undefined {
    return this.runOfTrace.get(traceId)?.traces.get(traceId)
  }

  /** Takes a span, or a fuller reading of one that it has. */
  add(operation: Operation): void {
    const trace = this.trace(operation.traceId) ?? new TraceState(operation.traceId, this.services.catalog)
    trace.history.add(operation)
    this.route(trace)
  }

  /** Makes a trace part of the next report, changed or not. */
  touch(traceId: string): void {
    const trace = this.trace(traceId)
    if (trace) this.route(trace)
  }

  setLogCount(traceId: string, count: number): void {
    const trace = this.trace(traceId)
    if (!trace || trace.logCount === count) return
    trace.logCount = count
    this.route(trace)
  }

  /** Tells of a finding that was published elsewhere or earlier, so that it is revised and does not alert again. */
  restore(finding: Finding): void {
    const trace = this.trace(finding.trace_id)
    if (!trace || (trace.findings.get(finding.id)?.revision ?? 0) > finding.revision) return
    trace.findings.set(finding.id, finding)
    this.route(trace)
  }

  /** From now on, further traces of this conversation are each a run of their own. */
  close(conversationId: string): void {
    this.closed ??= new LRUCache({ max: CLOSED_REMEMBERED })
    this.closed.set(digest(conversationId), true)
  }

  isClosed(conversationId: string): boolean {
    return this.closed?.get(digest(conversationId)) === true
  }

  /** The runs that have changed since the last call. */
  takeChanged(): Run[] {
    const changed = [...this.changed]
    this.changed = new Set()
    return changed
  }

  /** Lets a run leave memory. */
  drop(run: Run): void {
    for (const traceId of run.traces.keys()) this.runOfTrace.delete(traceId)
    if (run.conversationId !== undefined) this.runOfConversation.delete(run.conversationId)
    this.changed.delete(run)
    run.abandon()
  }

  private route(trace: TraceState): void {
    let run = this.runOfTrace.get(trace.traceId)
    const named = trace.history.conversationId
    const isShutOut = named !== undefined && run?.conversationId !== named && this.isClosed(named)
    const conversationId = isShutOut ? undefined : named
    if (!run || run.conversationId !== conversationId) {
      if (run) this.release(run, trace)
      run = conversationId === undefined ? undefined : this.runOfConversation.get(conversationId)
      run ??= new Run(conversationId, this.plan, this.services)
      this.runOfTrace.set(trace.traceId, run)
      if (conversationId !== undefined) this.runOfConversation.set(conversationId, run)
    }
    run.touch(trace)
    this.changed.add(run)
  }

  private release(run: Run, trace: TraceState): void {
    run.release(trace)
    if (run.traces.size === 0) this.drop(run)
    else this.changed.add(run)
  }
}
