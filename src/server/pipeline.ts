import { setTimeout as sleep } from 'node:timers/promises'
import type { Config } from '../config/load.ts'
import { createSetup, type Setup } from '../config/setup.ts'
import type { FindingChange } from '../findings/finding.ts'
import type { Models } from '../models/types.ts'
import { sizeOfBatch } from '../otlp/size.ts'
import type { Batch } from '../otlp/types.ts'
import type { Output } from '../outputs/output.ts'
import type { Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import { MEGABYTE } from '../support/bytes.ts'
import { RetryableError } from '../support/errors.ts'
import { Receipts } from '../support/receipts.ts'
import { within } from '../support/within.ts'
import { Adoption } from './adoption.ts'
import { Announcer } from './announcer.ts'
import { backfill } from './backfill.ts'
import { CallGate } from './call-gate.ts'
import { Faults } from './faults.ts'
import { Mutes } from './mutes.ts'
import { Publisher } from './publisher.ts'
import { Recovery } from './recovery.ts'
import { Silences } from './silences.ts'
import { StoredSeries } from './stored-series.ts'
import { Engines } from './workers/engines.ts'

export interface LiveOptions {
  readonly config: Config
  readonly store: Store
  readonly models: Models
  readonly outputs: readonly Output[]
  readonly background: Background
  /** The name that the store records with what this process receives. */
  readonly node: string
  onDetectorError(detector: string, error: unknown): void
}

export interface LiveLoad {
  readonly queuedBytes: number
  /** The age of the oldest export that is not yet stored, checked and queued for forwarding. */
  readonly lagSeconds: number
  readonly modelBacklog: number
  readonly traces: number
  readonly historyBytes: number
}

export type RunSubject = { readonly traceId: string } | { readonly conversationId: string; readonly service?: string }

/** Some exporters never retry, so a slow answer is better than a refusal. They give up after ten seconds. */
const MAX_WAIT_FOR_ROOM_MS = 3000
const ROOM_POLL_MS = 10
/** A long run can be sent faster than it is checked. It must leave room in the queue for the others. */
const GIANT_SPANS = 5000
const GIANTS_SHARE = 0.5
/** What it takes to keep track of one trace's share of an export. */
const ERRAND_BYTES = 1500
const UPKEEP_INTERVAL_MS = 1000
const BACKFILL_WAIT_MS = 3000

/** The pipeline of `serve`: store while the workers check, acknowledge, publish. */
export class LivePipeline {
  readonly mutes: Mutes
  readonly setup: Setup
  readonly gate: CallGate
  private readonly receipts = new Receipts()
  private readonly engines: Engines
  private readonly publisher: Publisher
  private readonly announcer: Announcer
  private readonly recovery: Recovery
  private readonly silences: Silences
  private readonly series: StoredSeries
  private lastErasure: string | undefined

  constructor(private readonly options: LiveOptions) {
    const { config, store, models, outputs, background, node, onDetectorError } = options
    const isShared = config.clickhouse !== undefined
    this.setup = createSetup(config, models, { onDetectorError })
    const faults = new Faults(store, background)
    const { plan, mapper } = this.setup
    const announce = (changes: readonly FindingChange[]) => this.announce(changes)
    this.silences = new Silences({ store, plan, mapper, onDetectorError, announce })
    this.series = new StoredSeries({ store, plan, background, faults, onDetectorError, announce })
    this.mutes = new Mutes(store)
    const common = { store, outputs, background, faults }
    const announcer = new Announcer({ ...common, node })
    const { series, mutes, receipts } = this
    const publisher = new Publisher({ ...common, series, mutes, announcer })
    const engines = new Engines({ ...common, host: { config, models, onDetectorError }, publisher })
    const areModelsOn = config.models.enabled
    this.recovery = new Recovery({ store, node, isShared, areModelsOn, receipts, engines, background })
    const isInMemory = (traceId: string): boolean => engines.holdingOf(traceId)?.isInMemory === true
    this.gate = new CallGate({
      setup: this.setup,
      mutes,
      whenLate: config.guardrail.when_late,
      catchUp: async (traceId) => {
        await this.finishTextOf({ traceId })
        if (isShared || !isInMemory(traceId)) await engines.bringIn(traceId)
        return isInMemory(traceId)
      },
      decide: (traceId, inquiry) => engines.decide(traceId, inquiry),
    })
    this.publisher = publisher
    this.announcer = announcer
    this.engines = engines
  }

  get load(): LiveLoad {
    const { receipts } = this
    const { modelBacklog, traces, historyBytes } = this.engines.load
    return {
      queuedBytes: receipts.bytes,
      lagSeconds: Math.max(0, Date.now() - (receipts.oldestAt ?? Number.POSITIVE_INFINITY)) / 1000,
      modelBacklog,
      traces,
      historyBytes,
    }
  }

  /** Undefined unless the checks are making no progress. It names nothing of the data, since anyone may ask. */
  whyStuck(): string | undefined {
    const { config, background } = this.options
    const seconds = this.engines.unchecked.stuckMs / 1000
    if (seconds < config.pipeline.stuck_after_seconds) return undefined
    const isRetrying = background.isRetrying || this.engines.load.isRetrying
    const cause = isRetrying ? ', since a query to storage keeps failing' : ''
    return `the checks have made no progress for ${Math.round(seconds)} s${cause}: see the log`
  }

  /** Call it before `accept`. What an earlier process left unfinished is then taken up beside the new work. */
  async start(): Promise<void> {
    const { config, store, node, outputs, background } = this.options
    const { announcer, recovery } = this
    await Promise.all([this.engines.start(), announcer.finishFor(node).then(() => this.fillInOldTraces())])
    await recovery.start()
    const afterMs = config.pipeline.adopt_after_seconds * 1000
    if (config.clickhouse)
      await new Adoption({ store, node, outputs, background, recovery, announcer, afterMs }).start()
    this.lastErasure = await store.eraser.lastErasure()
    background.every(UPKEEP_INTERVAL_MS, () => background.persist(() => this.watchErasures()))
    background.every(UPKEEP_INTERVAL_MS, () => this.series.checkChanged())
    background.every(this.silences.intervalMs, () => background.persist(() => this.silences.scan(Date.now())))
  }

  /** Waits a while until no more than this share of the queue is taken, and says whether that came about. */
  async waitForRoom(share = 1, waitedMs = 0): Promise<boolean> {
    const giveUpAt = performance.now() + MAX_WAIT_FOR_ROOM_MS - waitedMs
    while (this.receipts.bytes > share * this.options.config.pipeline.queue_mb * MEGABYTE) {
      if (performance.now() > giveUpAt) return false
      await sleep(ROOM_POLL_MS)
    }
    return true
  }

  /** Resolves once the records are stored. Rejects with `RetryableError` if they cannot be now. */
  async accept(received: Batch, waitedMs = 0): Promise<void> {
    const { store, outputs } = this.options
    if (!(await this.waitForRoom(this.feedsAGiant(received) ? GIANTS_SHARE : 1, waitedMs)))
      throw new RetryableError('Spans are arriving faster than they can be stored and checked.', 'overloaded')
    const batch = this.setup.prepare(received)
    const traceIds = new Set([...batch.spans, ...batch.logs].map(({ traceId }) => traceId))
    const receipt = this.receipts.issue(sizeOfBatch(batch) + ERRAND_BYTES * traceIds.size)
    const release = receipt.hold()
    try {
      const write = store.records.write(batch, receipt.at).catch((error) => {
        this.recovery.doubt(receipt)
        throw error
      })
      this.engines.add(batch, receipt, { write })
      await write
      for (const output of outputs) await output.onStored?.(batch)
    } finally {
      release()
    }
  }

  /** Publishes findings that come from outside one run's checks, such as those that need the clock. */
  async announce(changes: readonly FindingChange[]): Promise<void> {
    if (changes.length === 0) return
    await new Promise<void>((stored) => this.publisher.add(changes, [], [stored]))
    this.engines.restore(changes.map(({ finding }) => finding))
  }

  /** Resolves when the text checks on all that was accepted are done and published. */
  async finishText(): Promise<void> {
    await this.recovery.resumed
    await this.engines.finishText()
    await this.publisher.idle()
  }

  /** As `finishText` for one trace or conversation, and only for what was accepted so far, so it ends under load. */
  async finishTextOf(subject: RunSubject): Promise<void> {
    await this.recovery.resumed
    const checked = this.engines.unchecked.done((traceId) => {
      if ('traceId' in subject) return traceId === subject.traceId
      // A trace that is in no conversation yet may join this one with the spans that wait.
      const known = this.engines.holdingOf(traceId)?.conversationId
      return known === undefined || known === subject.conversationId
    })
    await this.publisher.hurryFor(
      'traceId' in subject ? checked.then(() => this.engines.finishConversationOf(subject.traceId)) : checked,
    )
  }

  /** As `finishText`, for the model checks too, of the runs in memory. */
  async finishAll(): Promise<void> {
    await this.finishText()
    await this.engines.finishModels()
    await this.publisher.idle()
  }

  /** Records how far the work has come, so that the next start resumes from there. */
  saveProgress(): Promise<void> {
    return this.recovery.saveProgress()
  }

  /** Little data is ready when `serve` is. Much is done beside the new work, since exporters do not wait. */
  private async fillInOldTraces(): Promise<void> {
    const { store, background } = this.options
    const isInUse = (traceId: string): boolean => this.engines.holdingOf(traceId) !== undefined
    const work = background.persist(() => backfill(store, this.setup, { background, isInUse }))
    await within(BACKFILL_WAIT_MS, work.catch(background.onError))
  }

  private feedsAGiant({ spans }: Batch): boolean {
    return spans.some(({ traceId }) => (this.engines.holdingOf(traceId)?.spans ?? 0) > GIANT_SPANS)
  }

  private async watchErasures(): Promise<void> {
    const lastErasure = await this.options.store.eraser.lastErasure()
    if (lastErasure !== this.lastErasure) this.engines.forgetErased()
    this.lastErasure = lastErasure
  }
}
