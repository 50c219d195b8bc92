import { setTimeout as sleep } from 'node:timers/promises'
import { sizeOfBatch } from '../../otlp/size.ts'
import type { SpanRef, Store } from '../../store/index.ts'
import type { Background } from '../../support/background.ts'
import type { Receipts, Release } from '../../support/receipts.ts'
import { plural } from '../../support/text.ts'
import type { Checker } from '../checker.ts'
import type { Histories } from './histories.ts'
import type { Intake } from './intake.ts'
import type { Publisher } from './publisher.ts'

export interface RecoveryParts {
  readonly store: Store
  readonly node: string
  readonly isShared: boolean
  readonly receipts: Receipts
  readonly intake: Intake
  readonly histories: Histories
  readonly checker: Checker
  readonly publisher: Publisher
  readonly background: Background
}

const SAVE_INTERVAL_MS = 1000
const CATCH_UP_INTERVAL_MS = 1000
const TRACES_IN_A_CATCH_UP = 32
/** A trace that another process has not written to for this long is taken to have been left by it. */
const ABANDONED_AFTER_MS = 60_000
const SPANS_IN_A_READ = 256
const MAX_RESUMED_BYTES = 64 * 1024 * 1024
const WAIT_MS = 20

/** Takes up unfinished work from storage: exports that a crash cut short, and model checks that were left to lag. */
export class Recovery {
  /** Resolves when what the last process left has been queued again. */
  resumed: Promise<void> = Promise.resolve()
  private readonly checkpoint: string
  private saved: number | undefined
  /** Looking for lagging traces costs a query, so it is done only when there may be some. */
  private nextCatchUpAt = 0
  private evictionsSeen = 0

  constructor(private readonly parts: RecoveryParts) {
    this.checkpoint = `finished/${parts.node}`
  }

  async start(): Promise<void> {
    const { store, receipts, background } = this.parts
    this.saved = await store.checkpoints.getNumber(this.checkpoint)
    if (this.saved === undefined) await this.saveProgress()
    else {
      receipts.noneBefore(this.saved)
      // This receipt keeps the checkpoint where it is, in case of another crash before the work is done.
      const hold = receipts.issue(0, this.saved).hold()
      this.resumed = this.resume(this.saved, hold).catch(background.onError)
    }
    background.every(SAVE_INTERVAL_MS, () => background.persist(() => this.saveProgress()))
    background.every(CATCH_UP_INTERVAL_MS, () => this.catchUp())
  }

  async saveProgress(): Promise<void> {
    const { store, receipts } = this.parts
    // While nothing arrives, the old checkpoint is as good as a new one.
    if (this.saved !== undefined && (receipts.newestAt ?? -1) < this.saved) return
    const finishedBefore = receipts.finishedBefore
    if (finishedBefore !== this.saved) await store.checkpoints.set(this.checkpoint, finishedBefore)
    this.saved = finishedBefore
  }

  private async resume(from: number, hold: Release): Promise<void> {
    const { store, node, receipts, intake, background } = this.parts
    const { spans, traceIds } = await background.persist(() => store.records.received({ node, since: from }))
    if (traceIds.length > 0) background.logger.info(`Resuming the work on ${plural(traceIds.length, 'trace')}.`)
    for (let at = 0; at < spans.length; at += SPANS_IN_A_READ) {
      while (receipts.bytes > MAX_RESUMED_BYTES) await sleep(WAIT_MS, undefined, { signal: background.signal })
      const refs: SpanRef[] = spans.slice(at, at + SPANS_IN_A_READ)
      const batch = { spans: await background.persist(() => store.records.readSpans(refs)), logs: [] }
      intake.add(batch, receipts.issue(sizeOfBatch(batch), from), true)
    }
    intake.refresh(traceIds)
    await intake.idle()
    await this.parts.checker.finishText()
    await this.parts.publisher.idle()
    hold()
  }

  private async catchUp(): Promise<void> {
    const { store, isShared, intake, histories, checker, background } = this.parts
    const { residency } = histories
    if (checker.modelBacklog > TRACES_IN_A_CATCH_UP / 2) return
    if (checker.droppedWithModelWork === this.evictionsSeen && Date.now() < this.nextCatchUpAt) return
    this.evictionsSeen = checker.droppedWithModelWork
    const until = isShared ? Date.now() - ABANDONED_AFTER_MS : undefined
    const limit = TRACES_IN_A_CATCH_UP + Math.min(residency.size, TRACES_IN_A_CATCH_UP * 8)
    const pending = await background.persist(() => store.traces.pending({ until }, limit))
    const left = pending.filter((traceId) => !histories.notesOn(traceId)).slice(0, TRACES_IN_A_CATCH_UP)
    this.nextCatchUpAt = left.length > 0 ? 0 : Date.now() + ABANDONED_AFTER_MS / 2
    intake.refresh(left)
  }
}
