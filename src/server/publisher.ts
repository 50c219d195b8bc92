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
}

/** Stores what the checks conclude, many runs' at a time, and tells the outputs. */
export class Publisher {
  private next = new Round()
  private current: Round | undefined
  private readonly task: SerialTask
  private restUntil = 0
  private endRest: (() => void) | undefined
  private callersWaiting = 0

  constructor(private readonly parts: PublisherParts) {
    this.task = new SerialTask(() => this.publish(), parts.background.onError)
  }

  /** `releases` are called once all of it is stored. */
  add(changes: readonly FindingChange[], traces: readonly StoredUpdate[], releases: readonly Release[] = []): void {
    const { next } = this
    for (const change of changes) next.changes.push(change)
    for (const release of releases) next.releases.push(release)
    for (const update of traces) {
      const earlier = next.traces.get(update.summary.trace_id)
      const merged = earlier && { ...update, previous: earlier.previous, calls: earlier.calls.concat(update.calls) }
      next.traces.set(update.summary.trace_id, merged ?? update)
    }
    next.isUrgent ||=
      traces.length === 0 || changes.some((change) => change.finding.severity !== 'info' && isNews(change))
    if (next.isUrgent) this.endRest?.()
    this.task.request()
  }

  /** They are stored with the next round. */
  addEmbeddings(rows: readonly EmbeddingRows[]): void {
    for (const { model, texts, uses } of rows) {
      const gathered = getOrCreate(this.next.embeddings, model, () => ({ model, texts: [], uses: [] }))
      for (const text of texts) gathered.texts.push(text)
      for (const use of uses) gathered.uses.push(use)
    }
  }

  /** Resolves when all that was added so far is stored. */
  flush(): Promise<void> {
    return new Promise((stored) => this.add([], [], [stored]))
  }

  isPublishing(traceId: string): boolean {
    return this.next.traces.has(traceId) || this.current?.traces.has(traceId) === true
  }

  idle(): Promise<void> {
    return this.hurryFor(this.task.idle())
  }

  /** Publishes without resting until the work that a caller waits for is done. */
  async hurryFor(work: Promise<void>): Promise<void> {
    this.callersWaiting++
    this.endRest?.()
    await work.finally(() => this.callersWaiting--)
  }

  private async rest(): Promise<void> {
    const restMs = this.restUntil - performance.now()
    if (restMs <= 0 || this.next.isUrgent || this.callersWaiting > 0) return
    let timer: NodeJS.Timeout | undefined
    await new Promise<void>((resolve) => {
      this.endRest = resolve
      timer = setTimeout(resolve, restMs)
    })
    clearTimeout(timer)
  }

  private async publish(): Promise<void> {
    const { store, series, mutes, announcer, outputs, background, faults } = this.parts
    await this.rest()
    const round = this.next
    this.current = round
    this.next = new Round()
    const drafted = { changes: await mutes.flag(round.changes), traces: [...round.traces.values()] }
    for (const output of outputs) await output.beforeStoring?.(drafted).catch(this.passOver)
    await series.add(flatMap(drafted.traces, ({ metricValues }) => metricValues)).catch(this.passOver)
    const changes = await announcer.storeAndAnnounce(drafted.changes)
    for (const { model, texts, uses } of round.embeddings.values())
      await background.persist(() => store.embeddings.write(model, texts, uses)).catch(this.passOver)
    // Last, since a summary says that its trace's work is done.
    const traces = await faults.spare(
      drafted.traces,
      async (some) => {
        await store.calls.write(flatMap(some, ({ calls }) => calls))
        await store.traces.write(some.map(({ row }) => row))
      },
      ({ summary }) => wholeTrace('publish', summary.trace_id),
    )
    this.current = undefined
    this.restUntil = performance.now() + REST_MS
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
