import { setTimeout as sleep } from 'node:timers/promises'
import { sizeOfBatch } from '../otlp/size.ts'
import type { Span } from '../otlp/types.ts'
import type { Store } from '../store/index.ts'
import { inPortions } from '../store/reading/portions.ts'
import type { ReceiptFilter } from '../store/records.ts'
import type { Background } from '../support/background.ts'
import type { Receipt, Receipts, Release } from '../support/receipts.ts'
import { TRACES_IN_A_CATCH_UP } from './model-lag.ts'
import type { Engines } from './workers/engines.ts'

export interface RecoveryParts {
  readonly store: Store
  readonly node: string
  readonly isShared: boolean
  readonly areModelsOn: boolean
  readonly receipts: Receipts
  readonly engines: Engines
  readonly background: Background
}

const FINISHED = 'finished/'
const SAVE_INTERVAL_MS = 1000
const DOUBT_INTERVAL_MS = 1000
/** A process looks at a shared run once more after its work on it is done, and a stop may have come between. */
const SHARED_OVERLAP_MS = 10_000
const CATCH_UP_INTERVAL_MS = 1000
/** A trace that another process has not written to for this long is taken to have been left by it. */
const ABANDONED_AFTER_MS = 60_000
/** While a model stays missing, this is how often a few of the traces that lacked it are tried again. */
const MODEL_RETRY_MS = 60_000
const MAX_RESUMED_BYTES = 64 * 1024 * 1024
const WAIT_MS = 20

/** Takes up unfinished work from storage: exports that a crash cut short, and model checks that lag or lacked a model. */
export class Recovery {
  /** Resolves when what the last process left has been queued again. */
  resumed: Promise<void> = Promise.resolve()
  private readonly checkpoint: string
  private saved: number | undefined
  /** Looking for lagging traces costs a query, so it is done only when there may be some. */
  private nextCatchUpAt = 0
  private evictionsSeen = 0
  /** Up to this time, a lagging trace may be one that this process or its forerunner left. */
  private leftUntil = Date.now()
  private readonly startedAt = Date.now()
  /** The times of receipt of the exports whose writes failed. */
  private doubted: { since: number; last: number; hold: Release } | undefined

  constructor(private readonly parts: RecoveryParts) {
    this.checkpoint = FINISHED + parts.node
  }

  async start(): Promise<void> {
    const { store, node, isShared, receipts, background } = this.parts
    this.saved = await store.checkpoints.getNumber(this.checkpoint)
    if (this.saved === undefined) await this.saveProgress()
    else {
      receipts.noneBefore(this.saved)
      // This receipt keeps the checkpoint where it is, in case of another crash before the work is done.
      const hold = receipts.issue(0, this.saved).hold()
      const since = this.saved - (isShared ? SHARED_OVERLAP_MS : 0)
      this.resumed = this.resume({ node, since }, this.saved).then(hold, background.onError)
    }
    background.every(SAVE_INTERVAL_MS, () => background.persist(() => this.saveProgress()))
    background.every(DOUBT_INTERVAL_MS, () => this.settleDoubts())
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

  /** A write that failed may have stored its rows all the same. They must not wait for the sender to try again. */
  doubt(receipt: Receipt): void {
    const { at } = receipt
    const earlier = this.doubted
    const isEarliest = !earlier || at < earlier.since
    this.doubted = {
      since: isEarliest ? at : earlier.since,
      last: Math.max(at, earlier?.last ?? at),
      hold: isEarliest ? this.parts.receipts.issue(0, at).hold() : earlier.hold,
    }
    if (isEarliest) earlier?.hold()
  }

  /** Finishes what another process left. Resolves when all that follows from it is in storage. */
  async finishFor(node: string): Promise<void> {
    const finishedBefore = await this.parts.background.persist(() =>
      this.parts.store.checkpoints.getNumber(FINISHED + node),
    )
    if (finishedBefore === undefined) return
    await Promise.all(await this.resume({ node, since: finishedBefore - SHARED_OVERLAP_MS }))
  }

  private async settleDoubts(): Promise<void> {
    const { doubted } = this
    if (!doubted) return
    this.doubted = undefined
    // An insert can still be under way when its connection is lost.
    await sleep(DOUBT_INTERVAL_MS, undefined, { signal: this.parts.background.signal })
    await this.resume({ node: this.parts.node, since: doubted.since, until: doubted.last + 1 }, doubted.since)
    doubted.hold()
  }

  /** Queues stored records again, under receipts dated `at`. Gives a promise for each, of the end of its work. */
  private async resume(filter: ReceiptFilter, at?: number): Promise<Promise<void>[]> {
    const { store, receipts, engines, background } = this.parts
    const { spans: refs, traceIds } = await background.persist(() => store.records.received(filter))
    if (traceIds.length > 0) background.logger.info('Resuming unfinished work.', { traces: traceIds.length })
    const finished: Promise<void>[] = []
    let queuedBytes = 0
    const queue = (spans: Span[], resumed: string[]): void => {
      const batch = { spans, logs: [] }
      const bytes = sizeOfBatch(batch)
      queuedBytes += bytes
      const closed = new Promise<void>((done) => engines.add(batch, receipts.issue(bytes, at, done), { resumed }))
      finished.push(
        closed.then(() => {
          queuedBytes -= bytes
        }),
      )
    }
    const withoutSpans = new Set(traceIds)
    for await (const spans of inPortions(refs, (some) => background.persist(() => store.records.readSpans(some)))) {
      const resumed = [...new Set(spans.map(({ traceId }) => traceId))]
      for (const traceId of resumed) withoutSpans.delete(traceId)
      queue(spans, resumed)
      // By its own bytes, since new exports could keep the queue full for ever.
      while (queuedBytes > MAX_RESUMED_BYTES) await sleep(WAIT_MS, undefined, { signal: background.signal })
    }
    if (withoutSpans.size > 0) queue([], [...withoutSpans])
    return finished
  }

  private async catchUp(): Promise<void> {
    const { store, isShared, engines, background } = this.parts
    const { modelBacklog, droppedWithModelWork, traces } = engines.load
    if (modelBacklog > TRACES_IN_A_CATCH_UP / 2) return
    if (droppedWithModelWork === this.evictionsSeen && Date.now() < this.nextCatchUpAt) return
    if (droppedWithModelWork !== this.evictionsSeen) this.leftUntil = Date.now()
    this.evictionsSeen = droppedWithModelWork
    const until = isShared ? Math.max(this.leftUntil, Date.now() - ABANDONED_AFTER_MS) : undefined
    const limit = TRACES_IN_A_CATCH_UP + Math.min(traces, TRACES_IN_A_CATCH_UP * 8)
    const pending = await background.persist(() => store.traces.pending({ until }, limit))
    const absent = (traceIds: string[]) =>
      traceIds.filter((id) => !engines.holdingOf(id) && !engines.isBarred(id)).slice(0, TRACES_IN_A_CATCH_UP)
    let left = absent(pending)
    if (left.length === 0) left = absent(await background.persist(() => this.lackingModel(limit)))
    this.nextCatchUpAt = left.length > 0 ? 0 : Date.now() + ABANDONED_AFTER_MS / 2
    engines.refresh(left)
  }

  /** The traces that met a missing model, unless one has lately met it again. */
  private async lackingModel(limit: number): Promise<string[]> {
    const { store, areModelsOn } = this.parts
    const lacking = areModelsOn ? await store.traces.lackingModel({}, limit) : []
    if (lacking.length === 0) return []
    const since = Math.max(this.startedAt, Date.now() - MODEL_RETRY_MS)
    return (await store.traces.lackingModel({ since }, 1)).length > 0 ? [] : lacking
  }
}
