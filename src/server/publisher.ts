import type { MetricValue } from '../engine/service/series.ts'
import type { CallSummary } from '../findings/call-summary.ts'
import { type FindingChange, isNews } from '../findings/finding.ts'
import type { Output, TraceUpdate } from '../outputs/output.ts'
import type { Store, StoredSummary } from '../store/index.ts'
import { flatMap } from '../support/arrays.ts'
import type { Background } from '../support/background.ts'
import { isPassing } from '../support/errors.ts'
import { getOrCreate } from '../support/maps.ts'
import type { Release } from '../support/receipts.ts'
import { SerialTask } from '../support/serial-task.ts'
import type { Announcer } from './announcer.ts'
import { type Faults, wholeTrace } from './faults.ts'
import type { Mutes } from './mutes.ts'
import type { EmbeddingRows } from './stored-embeddings.ts'
import type { StoredSeries } from './stored-series.ts'

/**
 * An insert costs as much CPU time as checking dozens of spans, however few its rows. So what alerts nobody waits this
 * long after the last round, and gathers.
 */
const REST_MS = 300

export interface StoredUpdate extends TraceUpdate {
  /** The summary as it is to be stored. */
  readonly row: StoredSummary
  /** Those that have changed. */
  readonly calls: readonly CallSummary[]
  readonly metricValues: readonly MetricValue[]
}

export interface PublisherParts {
  readonly store: Store
  readonly series: StoredSeries
  readonly mutes: Mutes
  readonly announcer: Announcer
  readonly outputs: readonly Output[]
  readonly background: Background
  readonly faults: Faults
}

class Round {
  readonly changes: FindingChange[] = []
  readonly traces = new Map<string, StoredUpdate>()
  /** By model. */
  readonly embeddings = new Map<string, EmbeddingRows>()
  readonly releases: Release[] = []
  isUrgent = false

  add(changes: readonly FindingChange[], traces: Iterable<StoredUpdate>, releases: readonly Release[]): void {
    for (const change of changes) this.changes.push(change)
    for (const release of releases) this.releases.push(release)
    for (const update of traces) {
      const earlier = this.traces.get(update.summary.trace_id)
      const merged = earlier && { ...update, previous: earlier.previous, calls: earlier.calls.concat(update.calls) }
      this.traces.set(update.summary.trace_id, merged ?? update)
    }
  }

  addEmbeddings(rows: Iterable<EmbeddingRows>): void {
    for (const { model, texts, uses } of rows) {
      const gathered = getOrCreate(this.embeddings, model, () => ({ model, texts: [], uses: [] }))
      for (const text of texts) gathered.texts.push(text)
      for (const use of uses) gathered.uses.push(use)
    }
  }
}

/** Works on one round at a time, while the next gathers. */
class Stage {
  next = new Round()
  readonly task: SerialTask
  private current: Round | undefined

  constructor(work: (take: () => Round) => Promise<void>, onError: (error: unknown) => void) {
    const take = (): Round => {
      this.current = this.next
      this.next = new Round()
      return this.current
    }
    this.task = new SerialTask(() => work(take), onError)
  }

  has(traceId: string): boolean {
    return this.next.traces.has(traceId) || this.current?.traces.has(traceId) === true
  }

  endRound(): void {
    this.current = undefined
  }
}

/**
 * Stores what the checks conclude, many runs' at a time, and tells the outputs. Findings have a stage of their own, so
 * that they never wait for the summaries, calls and embeddings of an earlier round.
 */
export class Publisher {
  private readonly findings: Stage
  private readonly summaries: Stage
  private restUntil = 0
  private endRest: (() => void) | undefined
  private callersWaiting = 0

  constructor(private readonly parts: PublisherParts) {
    const { onError } = parts.background
    this.findings = new Stage((take) => this.rest().then(() => this.storeFindings(take())), onError)
    this.summaries = new Stage((take) => this.storeSummaries(take()), onError)
  }

  /** `releases` are called once all of it is stored. */
  add(changes: readonly FindingChange[], traces: readonly StoredUpdate[], releases: readonly Release[] = []): void {
    const { next, task } = this.findings
    next.add(changes, traces, releases)
    next.isUrgent ||=
      traces.length === 0 || changes.some((change) => change.finding.severity !== 'info' && isNews(change))
    if (next.isUrgent) this.endRest?.()
    task.request()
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
    return this.hurryFor(this.findings.task.idle().then(() => this.summaries.task.idle()))
  }

  /** Publishes without resting until the work that a caller waits for is done. */
  async hurryFor(work: Promise<void>): Promise<void> {
    this.callersWaiting++
    this.endRest?.()
    await work.finally(() => this.callersWaiting--)
  }

  private async rest(): Promise<void> {
    const restMs = this.restUntil - performance.now()
    if (restMs <= 0 || this.findings.next.isUrgent || this.callersWaiting > 0) return
    let timer: NodeJS.Timeout | undefined
    await new Promise<void>((resolve) => {
      this.endRest = resolve
      timer = setTimeout(resolve, restMs)
    })
    clearTimeout(timer)
  }

  private async storeFindings(round: Round): Promise<void> {
    const { mutes, announcer, outputs } = this.parts
    const drafted = { changes: await mutes.flag(round.changes), traces: [...round.traces.values()] }
    for (const output of outputs) await output.beforeStoring?.(drafted).catch(this.passOver)
    const changes = await announcer.storeAndAnnounce(drafted.changes)
    this.summaries.next.add(changes, drafted.traces, round.releases)
    this.summaries.next.addEmbeddings(round.embeddings.values())
    this.summaries.task.request()
    this.findings.endRound()
    this.restUntil = performance.now() + REST_MS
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
        await store.calls.write(flatMap(some, ({ calls }) => calls))
        await store.traces.write(some.map(({ row }) => row))
      },
      ({ summary }) => wholeTrace('publish', summary.trace_id),
    )
    this.summaries.endRound()
    for (const output of outputs) {
      try {
        output.onPublished?.({ changes, traces })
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
