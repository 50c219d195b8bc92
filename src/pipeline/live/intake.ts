import type { Finding } from '../../findings/finding.ts'
import type { Batch, Span } from '../../otlp/types.ts'
import type { Output } from '../../outputs/output.ts'
import type { Background } from '../../support/background.ts'
import type { Receipt, Release } from '../../support/receipts.ts'
import { SerialTask } from '../../support/serial-task.ts'
import type { Checker } from '../checker.ts'
import type { Run } from '../engine/run.ts'
import { groupByTrace } from '../join-logs.ts'
import type { Histories } from './histories.ts'
import type { Publisher } from './publisher.ts'
import { Unchecked } from './unchecked.ts'

interface Queued {
  readonly batch: Batch
  readonly receipt: Receipt
  readonly release: Release
  /** For each of its traces, to call when the text checks are published. */
  readonly checks: ReadonlyMap<string, Release>
  /** Read back after a crash, so some of the work on it may have been done. */
  readonly isResumed: boolean
}

export interface IntakeParts {
  readonly histories: Histories
  readonly checker: Checker
  readonly publisher: Publisher
  readonly outputs: readonly Output[]
  readonly background: Background
  /** Whether other processes may store spans of the same traces. */
  readonly isShared: boolean
}

/** Takes stored records into the histories, a round at a time. Everything that changes what is in memory is here. */
export class Intake {
  readonly unchecked = new Unchecked()
  private queue: Queued[] = []
  private toRefresh = new Set<string>()
  private toRestore: Finding[] = []
  private readonly task: SerialTask

  constructor(private readonly parts: IntakeParts) {
    this.task = new SerialTask(() => this.takeRound(), parts.background.onError)
  }

  add(batch: Batch, receipt: Receipt, isResumed = false): void {
    this.queue.push({ batch, receipt, release: receipt.hold(), checks: this.unchecked.add(batch), isResumed })
    this.task.request()
  }

  /** Brings these traces, and their conversations, up to what storage holds. With none, it only lets idle runs go. */
  refresh(traceIds: Iterable<string>): void {
    for (const traceId of traceIds) this.toRefresh.add(traceId)
    this.task.request()
  }

  /** Tells runs of stored findings that came from outside their checks, so that they count and revise them. */
  restore(findings: readonly Finding[]): void {
    this.toRestore = this.toRestore.concat(findings)
    this.refresh(findings.map((finding) => finding.trace_id))
  }

  idle(): Promise<void> {
    return this.task.idle()
  }

  private async takeRound(): Promise<void> {
    const { histories, checker, outputs, isShared } = this.parts
    const { engine } = histories
    const { queue, toRefresh, toRestore } = this
    this.toRestore = []
    this.queue = []
    this.toRefresh = new Set()
    histories.evict((run, isShort) => this.letGo(run, isShort))

    const inHand = groupByTrace(queue.map(({ batch }) => batch))
    const loaded = await histories.load(inHand, isShared ? [...toRefresh, ...inHand.keys()] : toRefresh)
    const resumed = new Set(queue.flatMap(({ batch, isResumed }) => (isResumed ? batch.spans : [])))
    const mayRepeat = (span: Span): boolean =>
      resumed.has(span) ||
      loaded.fromStorage.has(span.traceId) ||
      engine.trace(span.traceId)?.history.has(span.spanId) === true
    const arrivals = queue.map(({ batch, receipt }) => ({ spans: batch.spans, receipt }))
    for (const output of outputs) await output.onArrival?.(arrivals, mayRepeat)

    histories.take(loaded)
    for (const finding of toRestore) engine.restore(finding)
    for (const queued of queue) this.awaitChecks(queued)
    const reopen = [...toRefresh].flatMap((traceId) => engine.runOf(traceId) ?? [])
    for (const run of await histories.takeChanged(reopen)) checker.schedule(run)
  }

  /** Hands the hold on an export over to its traces, until their next report is published. */
  private awaitChecks({ batch, receipt, release, checks }: Queued): void {
    const { histories, outputs } = this.parts
    const spansOfTraces = new Map(batch.logs.map(({ traceId }): [string, Span[]] => [traceId, []]))
    for (const span of batch.spans) {
      const spans = spansOfTraces.get(span.traceId) ?? []
      spansOfTraces.set(span.traceId, spans)
      spans.push(span)
    }
    for (const [traceId, spans] of spansOfTraces) {
      const notes = histories.notesOn(traceId)
      if (!notes) {
        checks.get(traceId)?.()
        continue
      }
      const hold = receipt.hold()
      notes.waiting.push(() => {
        for (const output of outputs) output.onChecked?.(spans)
        checks.get(traceId)?.()
        hold()
      })
      // Even a mere repeat needs a report.
      histories.engine.touch(traceId)
    }
    release()
  }

  /** A run whose model checks lag goes only when memory is short. Its traces stay `pending`, and catch up later. */
  private letGo(run: Run, isShort: boolean): boolean {
    const { checker, publisher } = this.parts
    if (run.hasTextWork || (run.hasModelWork && !isShort)) return false
    for (const traceId of run.traces.keys()) if (publisher.isPublishing(traceId)) return false
    checker.forget(run)
    return true
  }
}
