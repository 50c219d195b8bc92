import type { MetricValue } from '../engine/service/series.ts'
import type { FindingChange } from '../findings/finding.ts'
import type { TraceUpdate } from '../outputs/output.ts'
import type { StoredSummary } from '../store/index.ts'
import { getOrCreate } from '../support/maps.ts'
import type { Release } from '../support/receipts.ts'
import { SerialTask } from '../support/serial-task.ts'
import type { PackedCall } from './packed-calls.ts'
import type { EmbeddingRows } from './stored-embeddings.ts'

export interface StoredUpdate extends TraceUpdate {
  /** The summary as it is to be stored. */
  readonly row: StoredSummary
  /** Those that have changed. */
  readonly calls: readonly PackedCall[]
  readonly metricValues: readonly MetricValue[]
}

/** What many runs have concluded, to be stored together. */
export class Round {
  readonly changes: FindingChange[] = []
  readonly traces = new Map<string, StoredUpdate>()
  /** By model. */
  readonly embeddings = new Map<string, EmbeddingRows>()
  readonly releases: Release[] = []
  isAwaited = false
  /** When something was last added, by `performance.now()`. */
  addedAt = 0

  /** Embeddings come only with a report. */
  get isEmpty(): boolean {
    return this.changes.length + this.traces.size + this.releases.length === 0
  }

  add(changes: readonly FindingChange[], traces: Iterable<StoredUpdate>, releases: readonly Release[]): void {
    this.addedAt = performance.now()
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

export interface StageOptions {
  /** After each round. */
  readonly restMs: number
  store(round: Round): Promise<void>
  mayRest(): boolean
  onError(error: unknown): void
}

/** Stores one round at a time, while the next gathers. */
export class Stage {
  next = new Round()
  private current: Round | undefined
  private readonly task: SerialTask
  private restUntil = 0
  private isUrgent = false
  private wake: (() => void) | undefined

  constructor(private readonly options: StageOptions) {
    this.task = new SerialTask(() => this.takeRound(), options.onError)
  }

  has(traceId: string): boolean {
    return this.next.traces.has(traceId) || this.current?.traces.has(traceId) === true
  }

  request({ atOnce }: { readonly atOnce: boolean }): void {
    this.isUrgent ||= atOnce
    if (atOnce) this.endRest()
    this.task.request()
  }

  endRest(): void {
    this.wake?.()
  }

  /** For `store` to call, once the round's traces are no longer this stage's. */
  endRound(): void {
    this.current = undefined
  }

  idle(): Promise<void> {
    return this.task.idle()
  }

  private async takeRound(): Promise<void> {
    // What is added during a rest asks for one more turn, and is then taken by this one.
    if (this.next.isEmpty) return
    await this.rest()
    this.current = this.next
    this.next = new Round()
    this.isUrgent = false
    await this.options.store(this.current)
    this.restUntil = performance.now() + this.options.restMs
  }

  private async rest(): Promise<void> {
    const restMs = this.restUntil - performance.now()
    if (restMs <= 0 || this.isUrgent || !this.options.mayRest()) return
    let timer: NodeJS.Timeout | undefined
    await new Promise<void>((resolve) => {
      this.wake = resolve
      timer = setTimeout(resolve, restMs)
    })
    clearTimeout(timer)
  }
}
