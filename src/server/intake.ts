import type { Operation } from '../dialects/operation.ts'
import { groupByTrace } from '../engine/join-logs.ts'
import type { Run } from '../engine/run.ts'
import type { Scheduler } from '../engine/scheduler.ts'
import type { Finding } from '../findings/finding.ts'
import type { Batch, Span } from '../otlp/types.ts'
import type { Output } from '../outputs/output.ts'
import type { Background } from '../support/background.ts'
import { isPassing } from '../support/errors.ts'
import type { Receipt, Release } from '../support/receipts.ts'
import { SerialTask } from '../support/serial-task.ts'
import { type Faults, wholeTrace } from './faults.ts'
import type { Histories, Orphan } from './histories.ts'
import { ModelLag } from './model-lag.ts'
import type { Publisher } from './publisher.ts'
import { Repeats } from './repeats.ts'
import { Unchecked } from './unchecked.ts'

interface Queued {
  readonly batch: Batch
  readonly receipt: Receipt
  readonly release: Release
  /** For each of its traces, to call when the text checks are published. */
  readonly checks: ReadonlyMap<string, Release>
  /** Traces whose work was cut short, so that some of it may have been done. */
  readonly resumed: readonly string[]
}

export interface IntakeParts {
  readonly histories: Histories
  readonly scheduler: Scheduler
  readonly publisher: Publisher
  readonly outputs: readonly Output[]
  readonly background: Background
  readonly faults: Faults
  /** Whether other processes may store spans of the same traces. */
  readonly isShared: boolean
}

/** Takes stored records into the histories, a round at a time. Everything that changes what is in memory is here. */
export class Intake {
  readonly unchecked = new Unchecked()
  private queue: Queued[] = []
  private toRefresh = new Set<string>()
  private toRestore: Finding[] = []
  private awaitingRound: (() => void)[] = []
  private readonly failed = new Map<Run, unknown>()
  private erasureLooksDue = 0
  private readonly repeats = new Repeats()
  private readonly modelLag = new ModelLag()
  private readonly task: SerialTask

  constructor(private readonly parts: IntakeParts) {
    this.task = new SerialTask(() => this.takeRound(), parts.background.onError)
  }

  add(batch: Batch, receipt: Receipt, resumed: readonly string[] = []): void {
    this.queue.push({ batch, receipt, release: receipt.hold(), checks: this.unchecked.add(batch), resumed })
    this.task.request()
  }

  /** Brings these traces, and their conversations, up to what storage holds. With none, it only lets idle runs go. */
  refresh(traceIds: Iterable<string>): void {
    for (const traceId of traceIds) this.toRefresh.add(traceId)
    this.task.request()
  }

  /** As `refresh`, and resolves when that is done. */
  bringIn(traceId: string): Promise<void> {
    return new Promise((resolve) => {
      this.awaitingRound.push(resolve)
      this.refresh([traceId])
    })
  }

  /** Tells runs of stored findings that came from outside their checks, so that they count and revise them. */
  restore(findings: readonly Finding[]): void {
    this.toRestore = this.toRestore.concat(findings)
    this.refresh(findings.map((finding) => finding.trace_id))
  }

  /** Drops from memory whatever has been erased from storage. */
  forgetErased(): void {
    // Twice, since the first round may take in erased spans that were still queued.
    this.erasureLooksDue = 2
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
    const { histories, scheduler, outputs, faults, isShared } = this.parts
    const { engine } = histories
    const { queue, toRefresh, toRestore, awaitingRound } = this
    this.awaitingRound = []
    this.toRestore = []
    this.queue = []
    this.toRefresh = new Set()
    const failed = await this.dropFailed()
    // A run that left now would be read back at once, published anew, and so be due for another refresh.
    const inUse = new Set([...toRefresh].map((traceId) => engine.runOf(traceId)))
    this.modelLag.noteBacklog(scheduler.modelBacklog)
    histories.evict((run, isShort) => !inUse.has(run) && this.letGo(run, isShort))
    const orphans = failed.concat(this.erasureLooksDue > 0 ? await this.dropErased() : [])
    for (const [traceId] of orphans) toRefresh.add(traceId)

    const inHand = groupByTrace(queue.map(({ batch }) => batch))
    const resumed = queue.flatMap((queued) => queued.resumed)
    const loaded = await histories.load(inHand, isShared ? [...toRefresh, ...inHand.keys()] : toRefresh, resumed)
    const mayRepeat = (span: Span): boolean =>
      loaded.fromStorage.has(span.traceId) || engine.trace(span.traceId)?.history.has(span.spanId) === true
    const arrivals = queue.map(({ batch, receipt }) => ({ spans: batch.spans, receipt }))
    for (const output of outputs)
      await output.onArrival?.(arrivals, mayRepeat).catch((error) => {
        if (isPassing(error)) throw error
        return faults.setAside(
          [...inHand.keys()].map((traceId) => wholeTrace('forward', traceId)),
          error,
        )
      })

    histories.take(loaded)
    for (const finding of toRestore) engine.restore(finding)
    for (const queued of queue) this.awaitChecks(queued)
    for (const [traceId, holds] of orphans) for (const hold of holds) this.awaitReport(traceId, hold)
    const changed = await histories.takeChanged(toRefresh)
    const suspects = this.suspectsBy(loaded.operations)
    for (const run of changed) scheduler.schedule(run, { isSuspect: suspects.has(run) })
    for (const resolve of awaitingRound) resolve()
  }

  private suspectsBy(operations: readonly Operation[]): Set<Run> {
    const suspects = new Set<Run>()
    for (const operation of operations) {
      const run = this.parts.histories.engine.runOf(operation.traceId)
      if (run && this.repeats.add(run, operation)) suspects.add(run)
    }
    return suspects
  }

  /** Hands the hold on an export over to its traces, until their next report is published. */
  private awaitChecks({ batch, receipt, release, checks, resumed }: Queued): void {
    const traceIds = [...resumed, ...batch.logs.map(({ traceId }) => traceId)]
    const spansOfTraces = new Map(traceIds.map((traceId): [string, Span[]] => [traceId, []]))
    for (const span of batch.spans) {
      const spans = spansOfTraces.get(span.traceId) ?? []
      spansOfTraces.set(span.traceId, spans)
      spans.push(span)
    }
    for (const [traceId, spans] of spansOfTraces) {
      const hold = receipt.hold()
      this.awaitReport(traceId, () => {
        for (const output of this.parts.outputs) output.onChecked?.(spans)
        checks.get(traceId)?.()
        hold()
      })
    }
    release()
  }

  private awaitReport(traceId: string, release: Release): void {
    const { histories } = this.parts
    // Even a mere repeat needs a report.
    histories.engine.touch(traceId)
    const [notes, trace] = [histories.notesOn(traceId), histories.engine.trace(traceId)]
    if (notes && trace) notes.waiting.push({ version: trace.version, release })
    else release()
  }

  /**
   * A lone trace is set aside, and its spans go on. A conversation is closed and its traces are given, to be read
   * again one by one, so that the guilty one fails alone.
   */
  private async dropFailed(): Promise<Orphan[]> {
    const { histories, scheduler, publisher, faults } = this.parts
    const { engine } = histories
    const orphans: Orphan[] = []
    for (const [run, error] of this.failed) {
      this.failed.delete(run)
      const [traceId] = run.traces.keys()
      if (traceId === undefined || engine.runOf(traceId) !== run) continue
      const conversation = engine.conversationOf(run)
      scheduler.forget(run)
      const dropped = histories.drop(run)
      await new Promise<void>((stored) => publisher.add([], [], [stored]))
      if (conversation && dropped.length > 1) {
        engine.close(conversation)
        orphans.push(...dropped)
        continue
      }
      await faults.setAside([wholeTrace('check', traceId)], error)
      for (const [, holds] of dropped) for (const hold of holds) hold()
    }
    return orphans
  }

  /** Drops each run with an erased trace, and gives its traces and their holds. What is left must be read again. */
  private async dropErased(): Promise<Orphan[]> {
    const { histories, scheduler, publisher, outputs } = this.parts
    if (--this.erasureLooksDue > 0) this.task.request()
    const erased = await histories.findErased()
    const runs = new Set([...erased.keys()].flatMap((traceId) => histories.engine.runOf(traceId) ?? []))
    for (const run of runs) scheduler.forget(run)
    const orphans = [...runs].flatMap((run) => histories.drop(run))
    await new Promise<void>((stored) => publisher.add([], [], [stored]))
    await histories.eraseResults([...erased.keys()])
    for (const output of outputs) output.onErased?.(erased)
    return orphans
  }

  /** If its model checks lag, its traces stay `pending`, and catch up later. */
  private letGo(run: Run, isShort: boolean): boolean {
    const { scheduler, publisher } = this.parts
    if (run.hasTextWork || (run.hasModelWork && !this.modelLag.mayLeave(isShort))) return false
    for (const traceId of run.traces.keys()) if (publisher.isPublishing(traceId)) return false
    scheduler.forget(run)
    return true
  }
}
