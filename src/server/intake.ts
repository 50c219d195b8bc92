import type { Operation } from '../dialects/operation.ts'
import { groupByTrace } from '../engine/join-logs.ts'
import type { Run } from '../engine/run.ts'
import type { Scheduler } from '../engine/scheduler.ts'
import { spanKey } from '../outputs/forward/span-queue.ts'
import type { Store } from '../store/index.ts'
import { mapDefined } from '../support/arrays.ts'
import { SerialTask } from '../support/serial-task.ts'
import type { Channel } from '../support/threads/channel.ts'
import { type Faults, wholeTrace } from './faults.ts'
import type { Histories, Orphan } from './histories.ts'
import type { Loaded } from './loader.ts'
import { LookAhead } from './look-ahead.ts'
import { ModelLag } from './model-lag.ts'
import { Repeats } from './repeats.ts'
import type { Custody } from './workers/custody.ts'
import type { InFlight, SettledParcel } from './workers/in-flight.ts'
import type { HostApi, InsertId, SentParcel, Ticket } from './workers/protocol.ts'
import type { Reporter } from './workers/reporter.ts'

export interface IntakeParts {
  readonly host: Channel<HostApi>
  readonly store: Store
  readonly custody: Custody
  readonly inFlight: InFlight
  readonly histories: Histories
  readonly scheduler: Scheduler
  readonly reporter: Reporter
  readonly faults: Faults
  /** Whether other processes may store spans of the same traces. */
  readonly isShared: boolean
  readonly hasArrivals: boolean
  onError(error: unknown): void
}

/** Takes records into a worker's histories, a round at a time. Everything that changes what is in memory is here. */
export class Intake {
  private awaitingRound: (() => void)[] = []
  private readonly failed = new Map<Run, unknown>()
  private hasNewErasure = false
  private erasureLooksDue = 0
  /** The worker before this one may have left reports that are not stored yet. */
  private isFirstRound = true
  private readonly repeats = new Repeats()
  /** The runs that may be looping, until they are scheduled to report. */
  private readonly suspects = new WeakSet<Run>()
  private readonly modelLag = new ModelLag()
  private readonly task: SerialTask
  private readonly lookAhead: LookAhead<SettledParcel>

  constructor(private readonly parts: IntakeParts) {
    this.task = new SerialTask(() => this.takeRound(), parts.onError)
    this.lookAhead = new LookAhead(
      (traceIds) => parts.store.records.idsOf(traceIds),
      () => this.task.request(),
    )
  }

  add(parcels: readonly SentParcel[]): void {
    this.parts.inFlight.add(parcels)
    this.task.request()
  }

  settle(insert: InsertId, isStored: boolean): void {
    this.parts.inFlight.settle(insert, isStored)
    this.task.request()
  }

  /** For a trace that has gone to another worker. */
  release(traceId: string): void {
    this.parts.inFlight.release(traceId)
    this.lookAhead.release(traceId)
    this.parts.custody.noteReleased(traceId)
    this.task.request()
  }

  /** Resolves when what is stored and queued now has been taken in. */
  nextRound(): Promise<void> {
    this.task.request()
    return new Promise((resolve) => this.awaitingRound.push(resolve))
  }

  letIdleGo(): void {
    this.task.request()
  }

  /** Drops from memory whatever has been erased from storage. */
  forgetErased(): void {
    this.hasNewErasure = true
    this.task.request()
  }

  /** For a run whose checks threw outside any detector. */
  giveUp(run: Run, error: unknown): void {
    this.failed.set(run, error)
    this.task.request()
  }

  idle(): Promise<void> {
    return this.task.idle()
  }

  private async takeRound(): Promise<void> {
    const { custody, inFlight, histories, scheduler, reporter, isShared } = this.parts
    const { engine } = histories
    const { awaitingRound } = this
    this.awaitingRound = []
    // Twice, since this round may take in erased spans that were still queued.
    if (this.hasNewErasure) this.erasureLooksDue = 2
    this.hasNewErasure = false
    const { stored, refused } = inFlight.takeSettled()
    histories.dropReleased()
    const mustTakeAll = isShared || this.isFirstRound || awaitingRound.length > 0 || this.erasureLooksDue > 0
    const { due: queue, lookedUp } = this.lookAhead.exchange(stored, (parcel) => !mustTakeAll && this.mayWait(parcel))
    const [refreshes, shares] = [
      queue.filter(({ isRefresh }) => isRefresh),
      queue.filter(({ isRefresh }) => !isRefresh),
    ]
    const toRefresh = new Set(refreshes.map(({ traceId }) => traceId))
    if (this.isFirstRound || queue.some(({ mustFlush }) => mustFlush)) await reporter.flush()
    this.isFirstRound = false
    // A run that left now would be read back at once, published anew, and so be due for another refresh.
    const inUse = new Set([...toRefresh].map((traceId) => engine.runOf(traceId)))
    this.modelLag.noteBacklog(scheduler.modelBacklog)
    histories.evict((run, isShort) => !inUse.has(run) && this.letGo(run, isShort))
    for (const notes of mapDefined(toRefresh, (traceId) => histories.notesOn(traceId))) notes.secondLook = undefined
    this.settleDoubts()
    const orphans = (await this.dropFailed()).concat(await this.dropRefused(refused), await this.dropErased())
    for (const [traceId] of orphans) toRefresh.add(traceId)

    const inHand = groupByTrace(shares)
    const resumed = shares.flatMap(({ traceId, isResumed }) => (isResumed ? traceId : []))
    const lookUp = isShared ? [...toRefresh, ...inHand.keys()] : toRefresh
    const loaded = await histories.load(inHand, lookUp, resumed, lookedUp)
    if (this.parts.hasArrivals) await this.announceArrival(shares, loaded)
    histories.take(loaded)
    for (const { findings = [] } of refreshes) for (const finding of findings) engine.restore(finding)
    const due = shares.map(({ traceId, ticket }): Orphan => [traceId, [ticket]]).concat(orphans)
    // Even a mere repeat needs a report.
    for (const [traceId, tickets] of due) if (tickets.length > 0) engine.touch(traceId)
    this.awaitReports(due)
    const wereHeld = inFlight.endHolds()
    const isFit = (parcel: SentParcel): boolean => this.erasureLooksDue === 0 && histories.canTakeEarly(parcel)
    const early = histories.takeEarly(inFlight.takeEarly(isFit))
    const changed = await histories.takeChanged(toRefresh)
    this.awaitReports(refreshes.map(({ traceId, ticket }) => [traceId, [ticket]]))
    this.noteSuspects(loaded.operations.concat(early))
    for (const run of new Set([...changed, ...mapDefined(wereHeld, (id) => engine.runOf(id))])) {
      scheduler.schedule(run, { isSuspect: this.suspects.has(run) })
      if (!inFlight.holdsBack(run)) this.suspects.delete(run)
    }
    custody.doubt(queue.concat(refused).map(({ traceId }) => traceId))
    this.settleDoubts()
    for (const resolve of awaitingRound) resolve()
  }

  /** Whether it is new work on a trace that is not in memory, of which storage has all that was concluded. */
  private mayWait({ traceId, isRefresh, isResumed, mustFlush }: SettledParcel): boolean {
    return !isRefresh && !isResumed && !mustFlush && !this.parts.histories.engine.trace(traceId)
  }

  private settleDoubts(): void {
    const { custody, histories } = this.parts
    custody.settleDoubts((traceId) => histories.notesOn(traceId) !== undefined)
  }

  private async announceArrival(shares: readonly SettledParcel[], { fromStorage }: Loaded): Promise<void> {
    const { host, histories } = this.parts
    const repeats = new Set<string>()
    for (const { traceId, spans, wasEarly } of shares)
      for (const { spanId } of spans)
        if (fromStorage.has(traceId) || (!wasEarly && histories.engine.trace(traceId)?.history.has(spanId)))
          repeats.add(spanKey(traceId, spanId))
    const tickets = shares.map(({ ticket }) => ticket)
    if (tickets.length > 0) await host.call('arrive', tickets, repeats)
  }

  private noteSuspects(operations: readonly Operation[]): void {
    for (const operation of operations) {
      const run = this.parts.histories.engine.runOf(operation.traceId)
      if (run && this.repeats.add(run, operation)) this.suspects.add(run)
    }
  }

  /** Has each trace's next report carry these tickets. Where none is due, they are done. */
  private awaitReports(due: readonly Orphan[]): void {
    const { host, histories } = this.parts
    const done: Ticket[] = []
    for (const [traceId, tickets] of due) {
      const [notes, trace] = [histories.notesOn(traceId), histories.engine.trace(traceId)]
      for (const ticket of tickets)
        if (notes && trace && trace.version > trace.checkedVersion)
          notes.waiting.push({ version: trace.version, ticket })
        else done.push(ticket)
    }
    if (done.length > 0) host.tell('finish', done)
  }

  /**
   * A lone trace is set aside, and its spans go on. A conversation is closed and its traces are given, to be read
   * again one by one, so that the guilty one fails alone.
   */
  private async dropFailed(): Promise<Orphan[]> {
    const { host, histories, scheduler, reporter, faults } = this.parts
    const { engine } = histories
    const orphans: Orphan[] = []
    for (const [run, error] of this.failed) {
      this.failed.delete(run)
      const [traceId] = run.traces.keys()
      if (traceId === undefined || engine.runOf(traceId) !== run) continue
      const conversation = engine.conversationOf(run)
      scheduler.forget(run)
      const dropped = histories.drop(run)
      await reporter.flush()
      if (conversation && dropped.length > 1) {
        engine.close(conversation)
        orphans.push(...dropped)
        continue
      }
      await faults.setAside([wholeTrace('check', traceId)], error)
      for (const [, tickets] of dropped) host.tell('finish', tickets)
    }
    return orphans
  }

  /** Drops each run that has checked spans which were then not stored. */
  private async dropRefused(refused: readonly SettledParcel[]): Promise<Orphan[]> {
    const traceIds = refused.flatMap(({ traceId, wasEarly }) => (wasEarly ? traceId : []))
    return traceIds.length > 0 ? this.dropRunsOf(traceIds) : []
  }

  /** Drops each run with an erased trace. */
  private async dropErased(): Promise<Orphan[]> {
    const { host, inFlight, histories } = this.parts
    // Spans that are not stored yet would pass for erased.
    if (this.erasureLooksDue === 0 || inFlight.hasEarly) return []
    if (--this.erasureLooksDue > 0) this.task.request()
    const erased = await histories.findErased()
    const orphans = await this.dropRunsOf(erased.keys())
    await histories.eraseResults([...erased.keys()])
    host.tell('erased', erased)
    return orphans
  }

  /** Gives their traces and tickets. What storage has of them must be read again. */
  private async dropRunsOf(traceIds: Iterable<string>): Promise<Orphan[]> {
    const { histories, scheduler, reporter } = this.parts
    const runs = new Set(mapDefined(traceIds, (traceId) => histories.engine.runOf(traceId)))
    for (const run of runs) scheduler.forget(run)
    const orphans = [...runs].flatMap((run) => histories.drop(run))
    await reporter.flush()
    return orphans
  }

  /** If its model checks lag, its traces stay `pending`, and catch up later. */
  private letGo(run: Run, isShort: boolean): boolean {
    const { inFlight, histories, scheduler, reporter } = this.parts
    if (run.hasTextWork || inFlight.holdsBack(run) || (run.hasModelWork && !this.modelLag.mayLeave(isShort)))
      return false
    for (const traceId of run.traces.keys())
      if (reporter.isPublishing(traceId) || histories.notesOn(traceId)?.secondLook) return false
    scheduler.forget(run)
    return true
  }
}
