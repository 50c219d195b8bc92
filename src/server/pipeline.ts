import { setTimeout as sleep } from 'node:timers/promises'
import type { Config } from '../config/load.ts'
import { createSetup, type Setup } from '../config/setup.ts'
import type { Run, RunReport } from '../engine/run.ts'
import { Scheduler } from '../engine/scheduler.ts'
import type { FindingChange } from '../findings/finding.ts'
import type { Models } from '../models/types.ts'
import { sizeOfBatch } from '../otlp/size.ts'
import type { Batch } from '../otlp/types.ts'
import type { Output } from '../outputs/output.ts'
import type { Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import { MEGABYTE } from '../support/bytes.ts'
import { systemClock } from '../support/clock.ts'
import { RetryableError } from '../support/errors.ts'
import { Receipts, type Release } from '../support/receipts.ts'
import { within } from '../support/within.ts'
import { Adoption } from './adoption.ts'
import { Announcer } from './announcer.ts'
import { backfill } from './backfill.ts'
import { CallGate } from './call-gate.ts'
import { Faults } from './faults.ts'
import { Histories } from './histories.ts'
import { Intake } from './intake.ts'
import { Mutes } from './mutes.ts'
import { Publisher, type StoredUpdate } from './publisher.ts'
import { Recovery } from './recovery.ts'
import { Silences } from './silences.ts'
import { withSpill } from './spill.ts'
import { StoredEmbeddings } from './stored-embeddings.ts'
import { StoredSeries } from './stored-series.ts'
import { rowsFor } from './summary-rows.ts'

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
const UPKEEP_INTERVAL_MS = 1000
const BACKFILL_WAIT_MS = 3000

/** The pipeline of `serve`: store, acknowledge, check, publish. */
export class LivePipeline {
  readonly mutes: Mutes
  readonly setup: Setup
  readonly gate: CallGate
  private readonly receipts = new Receipts()
  private readonly histories: Histories
  private readonly publisher: Publisher
  private readonly announcer: Announcer
  private readonly scheduler: Scheduler
  private readonly intake: Intake
  private readonly recovery: Recovery
  private readonly silences: Silences
  private readonly series: StoredSeries
  /** Another process may have stored more of these while this one checked them. */
  private publishedLately = new Set<string>()
  private lastErasure: string | undefined

  constructor(private readonly options: LiveOptions) {
    const { config, store, background, node, onDetectorError } = options
    const models = withSpill(options.models, store.trajectories, config.trajectories, background)
    const isShared = config.clickhouse !== undefined
    const embeddings = new StoredEmbeddings(store, models, (id) => this.histories.notesOn(id))
    const watch: Output = {
      onPublished: ({ traces }) => {
        for (const { summary } of traces) {
          if (isShared) this.publishedLately.add(summary.trace_id)
          this.histories.longBudgets.noteStored(summary)
        }
      },
    }
    this.setup = createSetup(config, models, {
      modelsFor: (current) => (config.models.enabled ? embeddings.modelsFor(current) : models),
      onDetectorError,
    })
    const faults = new Faults(store, background)
    const histories = new Histories(store, this.setup, config.pipeline, background, faults)
    const { plan, mapper } = this.setup
    const announce = (changes: readonly FindingChange[]) => this.announce(changes)
    this.silences = new Silences({ store, plan, mapper, onDetectorError, announce })
    this.series = new StoredSeries({
      store,
      plan,
      engine: histories.engine,
      background,
      faults,
      onDetectorError,
      announce,
    })
    const outputs = [...options.outputs, watch, this.series]
    this.mutes = new Mutes(store)
    const announcer = new Announcer({ store, node, outputs, background, faults })
    const publisher = new Publisher({ store, embeddings, mutes: this.mutes, announcer, outputs, background, faults })
    const scheduler = new Scheduler(
      systemClock,
      (report, run) => this.publish(report, run),
      (error, run) => (run ? this.intake.giveUp(run, error) : background.onError(error)),
    )
    background.signal.addEventListener('abort', () => scheduler.stop())
    const intake = new Intake({ histories, scheduler, publisher, outputs, background, faults, isShared })
    this.recovery = new Recovery({
      store,
      node,
      isShared,
      areModelsOn: config.models.enabled,
      receipts: this.receipts,
      intake,
      histories,
      scheduler,
      background,
    })
    this.gate = new CallGate({
      engine: histories.engine,
      setup: this.setup,
      mutes: this.mutes,
      whenLate: config.guardrail.when_late,
      catchUp: async (traceId) => {
        await this.finishTextOf({ traceId })
        if (isShared || !histories.engine.trace(traceId)) await intake.bringIn(traceId)
      },
    })
    this.histories = histories
    this.publisher = publisher
    this.announcer = announcer
    this.scheduler = scheduler
    this.intake = intake
  }

  get load(): LiveLoad {
    const { receipts, histories } = this
    return {
      queuedBytes: receipts.bytes,
      lagSeconds: Math.max(0, Date.now() - (receipts.oldestAt ?? Number.POSITIVE_INFINITY)) / 1000,
      modelBacklog: this.scheduler.modelBacklog,
      traces: histories.cache.size,
      historyBytes: histories.cache.bytes,
    }
  }

  /** Undefined unless the checks are making no progress. It names nothing of the data, since anyone may ask. */
  whyStuck(): string | undefined {
    const { config, background } = this.options
    const seconds = this.intake.unchecked.stuckMs / 1000
    if (seconds < config.pipeline.stuck_after_seconds) return undefined
    const cause = background.isRetrying ? ', since a query to storage keeps failing' : ''
    return `the checks have made no progress for ${Math.round(seconds)} s${cause}: see the log`
  }

  /** Call it before `accept`. What an earlier process left unfinished is then taken up beside the new work. */
  async start(): Promise<void> {
    const { config, store, node, outputs, background } = this.options
    const { announcer, recovery } = this
    await announcer.finishFor(node)
    await this.fillInOldTraces()
    await recovery.start()
    const afterMs = config.pipeline.adopt_after_seconds * 1000
    if (config.clickhouse)
      await new Adoption({ store, node, outputs, background, recovery, announcer, afterMs }).start()
    this.lastErasure = await store.eraser.lastErasure()
    background.every(UPKEEP_INTERVAL_MS, () => background.persist(() => this.watchErasures()))
    background.every(UPKEEP_INTERVAL_MS, () => this.refreshPublished())
    background.every(UPKEEP_INTERVAL_MS, () => this.series.checkChanged())
    background.every(UPKEEP_INTERVAL_MS, () => this.histories.longBudgets.addUpGrown((ids) => this.intake.refresh(ids)))
    background.every(this.silences.intervalMs, () => background.persist(() => this.silences.scan(Date.now())))
  }

  /** Resolves once the records are stored. Rejects with `RetryableError` if they cannot be now. */
  async accept(received: Batch): Promise<void> {
    const { config, store, outputs } = this.options
    const giveUpAt = performance.now() + MAX_WAIT_FOR_ROOM_MS
    const room = config.pipeline.queue_mb * MEGABYTE * (this.feedsAGiant(received) ? GIANTS_SHARE : 1)
    while (this.receipts.bytes > room) {
      if (performance.now() > giveUpAt)
        throw new RetryableError('Spans are arriving faster than they can be stored and checked.', 'overloaded')
      await sleep(ROOM_POLL_MS)
    }
    const batch = this.setup.prepare(received)
    const receipt = this.receipts.issue(sizeOfBatch(batch))
    const release = receipt.hold()
    try {
      await store.records.write(batch, receipt.at).catch((error) => {
        this.recovery.doubt(receipt)
        throw error
      })
      this.intake.add(batch, receipt)
      for (const output of outputs) await output.onStored?.(batch)
    } finally {
      release()
    }
  }

  /** Publishes findings that come from outside one run's checks, such as those that need the clock. */
  async announce(changes: readonly FindingChange[]): Promise<void> {
    if (changes.length === 0) return
    await new Promise<void>((stored) => this.publisher.add(changes, [], [stored]))
    this.intake.restore(changes.map(({ finding }) => finding))
  }

  /** Resolves when the text checks on all that was accepted are done and published. */
  async finishText(): Promise<void> {
    await this.recovery.resumed
    await this.intake.idle()
    await this.scheduler.finishText()
    await this.publisher.idle()
  }

  /** As `finishText` for one trace or conversation, and only for what was accepted so far, so it ends under load. */
  async finishTextOf(subject: RunSubject): Promise<void> {
    await this.recovery.resumed
    const checked = this.intake.unchecked.done((traceId) => {
      if ('traceId' in subject) return traceId === subject.traceId
      // A trace that is in no conversation yet may join this one with the spans that wait.
      const known = this.histories.engine.trace(traceId)?.history.conversationId
      return known === undefined || known === subject.conversationId
    })
    await this.publisher.hurryFor(checked)
  }

  /** As `finishText`, for the model checks too, of the runs in memory. */
  async finishAll(): Promise<void> {
    await this.finishText()
    await this.scheduler.finishAll()
    await this.publisher.idle()
  }

  /** Records how far the work has come, so that the next start resumes from there. */
  saveProgress(): Promise<void> {
    return this.recovery.saveProgress()
  }

  /** Little data is ready when `serve` is. Much is done beside the new work, since exporters do not wait. */
  private async fillInOldTraces(): Promise<void> {
    const { store, background } = this.options
    const isInUse = (traceId: string): boolean => this.histories.notesOn(traceId) !== undefined
    const work = background.persist(() => backfill(store, this.setup, { background, isInUse }))
    await within(BACKFILL_WAIT_MS, work.catch(background.onError))
  }

  private feedsAGiant({ spans }: Batch): boolean {
    const { engine } = this.histories
    return spans.some(({ traceId }) => (engine.trace(traceId)?.history.arrivedCount ?? 0) > GIANT_SPANS)
  }

  private async watchErasures(): Promise<void> {
    const lastErasure = await this.options.store.eraser.lastErasure()
    if (lastErasure !== this.lastErasure) this.intake.forgetErased()
    this.lastErasure = lastErasure
  }

  /** Of two processes that share a run, the one that looks last sees all of it, and its findings stand. */
  private refreshPublished(): void {
    const traceIds = [...this.publishedLately].filter((traceId) => this.histories.notesOn(traceId))
    this.publishedLately = new Set()
    this.intake.refresh(traceIds)
  }

  private publish({ changes, summaries }: RunReport, run: Run): void {
    const releases: Release[] = []
    const updates: StoredUpdate[] = []
    const rows = rowsFor(summaries, run, this.histories.engine, this.setup.services.catalog)
    for (const [summary, row] of rows) {
      const notes = this.histories.notesOn(summary.trace_id)
      const trace = run.traces.get(summary.trace_id)
      if (!notes || !trace) continue
      const findings = [...trace.findings.values()].filter(({ status }) => status === 'active')
      updates.push({ summary, row, calls: run.takeCalls(summary.trace_id), previous: notes.summary, findings })
      notes.summary = summary
      for (const { version, release } of notes.waiting) if (version <= trace.checkedVersion) releases.push(release)
      notes.waiting = notes.waiting.filter(({ version }) => version > trace.checkedVersion)
    }
    if (changes.length + updates.length > 0) this.publisher.add(changes, updates, releases)
  }
}
