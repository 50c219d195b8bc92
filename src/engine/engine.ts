import { LRUCache } from 'lru-cache'
import type { DetectorPlan } from '../detectors/plan.ts'
import type { Carried, Operation } from '../dialects/operation.ts'
import type { Finding } from '../findings/finding.ts'
import { latestOf } from '../findings/revise.ts'
import type { EngineServices } from './check-runner.ts'
import { type Conversation, keysOf, servicesOf } from './conversations.ts'
import { Membership } from './membership.ts'
import { Run } from './run.ts'
import { TraceState } from './trace-state.ts'

const CLOSED_REMEMBERED = 10_000

/**
 * Sorts mapped spans into runs. `serve`, `analyze`, `replay` and the SDK all check spans through it, and differ only
 * in where the spans come from and when a run's checks are run.
 */
export class Engine {
  private readonly runOfTrace = new Map<string, Run>()
  /** By `keysOf`. */
  private readonly runOfKey = new Map<string, Run>()
  private readonly conversations = new Map<Run, Conversation>()
  private readonly memberships = new Map<string, Membership>()
  private changed = new Set<Run>()
  private closed: LRUCache<string, true> | undefined

  constructor(
    private readonly plan: DetectorPlan,
    private readonly services: EngineServices,
  ) {}

  runOf(traceId: string): Run | undefined {
    return this.runOfTrace.get(traceId)
  }

  /** More than one where unrelated services use the same short id. */
  runsNamed(conversationId: string): Run[] {
    return [...this.conversations.keys()].filter((run) => run.conversationId === conversationId)
  }

  /** The conversation that the run joins. It is a new object whenever a service is added. */
  conversationOf(run: Run): Conversation | undefined {
    return this.conversations.get(run)
  }

  /** The conversation that the trace's own spans name, even if it is checked alone. */
  conversationNamedBy(traceId: string): Conversation | undefined {
    return this.memberships.get(traceId)?.placedBy
  }

  trace(traceId: string): TraceState | undefined {
    return this.runOfTrace.get(traceId)?.traces.get(traceId)
  }

  /** Takes a span, or a fuller reading of one that it has. */
  add(operation: Operation): void {
    const trace = this.trace(operation.traceId) ?? new TraceState(operation.traceId, this.services)
    const membership = this.memberships.get(trace.traceId) ?? new Membership()
    trace.history.add(membership.add(operation))
    this.memberships.set(trace.traceId, membership)
    this.route(trace)
  }

  /** Tells a trace's checks what its run spent in spans that they do not see. */
  carry(traceId: string, carried: Carried | undefined): void {
    const carrier = this.memberships.get(traceId)?.carry(carried)
    if (carrier) this.add(carrier)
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
    if (!trace) return
    trace.findings.set(finding.id, latestOf(trace.findings.get(finding.id), finding))
    this.route(trace)
  }

  /** From now on, further traces of this conversation are each a run of their own. */
  close(conversation: Conversation): void {
    this.closed ??= new LRUCache({ max: CLOSED_REMEMBERED })
    for (const key of keysOf(conversation)) this.closed.set(key, true)
  }

  isClosed(conversation: Conversation): boolean {
    const { closed } = this
    return closed !== undefined && keysOf(conversation).some((key) => closed.get(key))
  }

  /** Sorts a run's traces anew. Those of a closed conversation become a run each. */
  regroup(run: Run): void {
    for (const trace of this.dissolve(run)) this.route(trace)
  }

  /** The runs that have changed since the last call. */
  takeChanged(): Run[] {
    const changed = [...this.changed]
    this.changed = new Set()
    return changed
  }

  /** Takes one trace out of its run, for another engine to have. */
  remove(traceId: string): void {
    const [run, trace] = [this.runOf(traceId), this.trace(traceId)]
    if (!run || !trace) return
    this.leave(run, trace, this.conversationNamedBy(traceId))
    this.runOfTrace.delete(traceId)
    this.memberships.delete(traceId)
  }

  /** Lets a run leave memory. */
  drop(run: Run): void {
    for (const traceId of run.traces.keys()) {
      this.runOfTrace.delete(traceId)
      this.memberships.delete(traceId)
    }
    const conversation = this.conversations.get(run)
    for (const key of conversation ? keysOf(conversation) : []) this.runOfKey.delete(key)
    this.conversations.delete(run)
    this.changed.delete(run)
    run.abandon()
  }

  private route(trace: TraceState): void {
    const membership = this.memberships.get(trace.traceId) as Membership
    const { placedBy } = membership
    const named = membership.conversation(trace.history.conversationId)
    membership.placedBy = named
    let run = this.runOfTrace.get(trace.traceId)
    if (!run || named !== placedBy) {
      const stays = named !== undefined && run?.conversationId === named.id
      if (run && !stays) this.leave(run, trace, placedBy)
      const isAlone = !named || (!stays && this.isClosed(named))
      run = isAlone ? new Run(undefined, this.plan, this.services) : this.join(named)
    }
    this.place(trace, run)
  }

  /** The run of this conversation, which takes over any others that it links. */
  private join(named: Conversation): Run {
    const linked = new Set(keysOf(named).flatMap((key) => this.runOfKey.get(key) ?? []))
    const known = [...linked].flatMap((run) => this.conversations.get(run) ?? [])
    const [run = new Run(named.id, this.plan, this.services), ...smaller] = [...linked].sort(
      (a, b) => b.traces.size - a.traces.size,
    )
    for (const other of smaller) for (const trace of this.dissolve(other)) this.place(trace, run)
    const conversation = { id: named.id, services: servicesOf([named, ...known]) }
    if (conversation.services.length === this.conversations.get(run)?.services.length) return run
    this.conversations.set(run, conversation)
    for (const key of keysOf(conversation)) this.runOfKey.set(key, run)
    return run
  }

  private place(trace: TraceState, run: Run): void {
    this.runOfTrace.set(trace.traceId, run)
    run.touch(trace)
    this.changed.add(run)
  }

  private leave(run: Run, trace: TraceState, placedBy: Conversation | undefined): void {
    run.release(trace)
    const mayHaveLinked = placedBy !== undefined && keysOf(placedBy).length > 1
    if (run.traces.size === 0 || mayHaveLinked) this.regroup(run)
    else this.changed.add(run)
  }

  private dissolve(run: Run): TraceState[] {
    const traces = [...run.traces.values()]
    for (const trace of traces) {
      run.release(trace)
      this.runOfTrace.delete(trace.traceId)
    }
    this.drop(run)
    return traces
  }
}
