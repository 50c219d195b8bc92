import { type FindingChange, isNews } from '../findings/finding.ts'
import type { Output } from '../outputs/output.ts'
import type { Store } from '../store/index.ts'
import { flatMap } from '../support/arrays.ts'
import type { Background } from '../support/background.ts'
import { isPassing } from '../support/errors.ts'
import type { Release } from '../support/receipts.ts'
import type { Announcer } from './announcer.ts'
import { type Faults, wholeTrace } from './faults.ts'
import type { Mutes } from './mutes.ts'
import { unpackCalls } from './packed-calls.ts'
import { type Round, Stage, type StoredUpdate } from './publishing-stage.ts'
import type { EmbeddingRows } from './stored-embeddings.ts'
import type { StoredSeries } from './stored-series.ts'

/**
 * An insert costs as much CPU time as checking dozens of spans, however few its rows. So what alerts nobody waits this
 * long after the last round, and gathers.
 */
const REST_MS = { findings: 150, summaries: 500 }

export interface PublisherParts {
  readonly store: Store
  readonly series: StoredSeries
  readonly mutes: Mutes
  readonly announcer: Announcer
  readonly outputs: readonly Output[]
  readonly background: Background
  readonly faults: Faults
}

/**
 * Stores what the checks conclude, many runs' at a time, and tells the outputs. Findings have a stage of their own, so
 * that they never wait for the summaries, calls and embeddings of an earlier round.
 */
export class Publisher {
  private readonly findings: Stage
  private readonly summaries: Stage
  private callersWaiting = 0

  constructor(private readonly parts: PublisherParts) {
    const { onError } = parts.background
    const stageFor = (restMs: number, store: (round: Round) => Promise<void>): Stage =>
      new Stage({ restMs, store, onError, mayRest: () => this.callersWaiting === 0 })
    this.findings = stageFor(REST_MS.findings, (round) => this.storeFindings(round))
    this.summaries = stageFor(REST_MS.summaries, (round) => this.storeSummaries(round))
  }

  /** `releases` are called once all of it is stored. With no traces, somebody is waiting for that. */
  add(changes: readonly FindingChange[], traces: readonly StoredUpdate[], releases: readonly Release[] = []): void {
    const { next } = this.findings
    next.add(changes, traces, releases)
    next.isAwaited ||= traces.length === 0
    const alerts = changes.some((change) => change.finding.severity !== 'info' && isNews(change))
    this.findings.request({ atOnce: next.isAwaited || alerts })
  }

  /** They are stored with the next round. */
  addEmbeddings(rows: readonly EmbeddingRows[]): void {
    this.findings.next.addEmbeddings(rows)
  }

  /** Resolves when all that was added so far is stored. */
  flush(): Promise<void> {
    return new Promise((stored) => this.add([], [], [stored]))
  }

  isPublishing(traceId: string): boolean {
    return this.findings.has(traceId) || this.summaries.has(traceId)
  }

  idle(): Promise<void> {
    return this.hurryFor(this.findings.idle().then(() => this.summaries.idle()))
  }

  /** Publishes without resting until the work that a caller waits for is done. */
  async hurryFor(work: Promise<void>): Promise<void> {
    this.callersWaiting++
    this.findings.endRest()
    this.summaries.endRest()
    await work.finally(() => this.callersWaiting--)
  }

  private async storeFindings(round: Round): Promise<void> {
    const { mutes, announcer, outputs } = this.parts
    const drafted = { changes: await mutes.flag(round.changes), traces: [...round.traces.values()] }
    for (const output of outputs) await output.beforeStoring?.(drafted).catch(this.passOver)
    const changes = await announcer.storeAndAnnounce(drafted.changes)
    this.summaries.next.add(changes, drafted.traces, round.releases)
    this.summaries.next.addEmbeddings(round.embeddings.values())
    this.summaries.request({ atOnce: round.isAwaited })
    this.findings.endRound()
  }

  private async storeSummaries(round: Round): Promise<void> {
    const { store, series, outputs, background, faults } = this.parts
    const [{ changes }, updates] = [round, [...round.traces.values()]]
    await series.add(flatMap(updates, ({ metricValues }) => metricValues)).catch(this.passOver)
    for (const { model, texts, uses } of round.embeddings.values())
      await background.persist(() => store.embeddings.write(model, texts, uses)).catch(this.passOver)
    // Last, since a summary says that its trace's work is done.
    const traces = await faults.spare(
      updates,
      async (some) => {
        await store.calls.write(unpackCalls(flatMap(some, ({ calls }) => calls)))
        await store.traces.write(some.map(({ row }) => row))
      },
      ({ summary }) => wholeTrace('publish', summary.trace_id),
    )
    this.summaries.endRound()
    for (const output of outputs) {
      try {
        output.onPublished?.({ changes, traces }, round.addedAt)
      } catch (error) {
        background.onError(error)
      }
    }
    for (const release of round.releases) release()
  }

  /** A permanent error is logged, and the rest of the round goes on. */
  private readonly passOver = (error: unknown): void => {
    if (isPassing(error)) throw error
    this.parts.background.onError(error)
  }
}
