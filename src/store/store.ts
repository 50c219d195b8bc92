import { CallStore } from './calls.ts'
import { Checkpoints } from './checkpoints.ts'
import { Comparisons } from './comparisons.ts'
import { Conversations } from './conversations.ts'
import type { Database } from './database.ts'
import { EmbeddingStore } from './embeddings.ts'
import { parseAll, type QueryParameters } from './engine/engine.ts'
import { Eraser } from './erase.ts'
import { FindingStore } from './findings.ts'
import { MarkStore } from './marks.ts'
import { MetricValueStore } from './metric-values.ts'
import { OldTraces } from './old-traces.ts'
import { OpenRuns } from './open-runs.ts'
import { Outbox } from './outbox.ts'
import { Overviews } from './overviews.ts'
import { RecordStore } from './records.ts'
import { RunList } from './run-list.ts'
import type { SchemaEditor } from './schema/editor.ts'
import { SetAsideStore } from './set-aside.ts'
import { TraceStore } from './traces.ts'
import { TrajectoryStore } from './trajectories.ts'
import { TrendStore } from './trends.ts'
import { type ResultSlice, userQuery } from './user-query.ts'

const REFUSAL_STANDS_MS = 3000

/**
 * Everything that spanwatch keeps, from `openStore`. A write resolves only when its rows are stored. `isPassing` tells
 * whether one that failed is worth another try; writing the same thing again is always safe.
 */
export class Store {
  readonly records: RecordStore
  readonly findings: FindingStore
  readonly traces: TraceStore
  readonly calls: CallStore
  readonly oldTraces: OldTraces
  readonly conversations: Conversations
  readonly embeddings: EmbeddingStore
  readonly outbox: Outbox
  readonly setAside: SetAsideStore
  readonly checkpoints: Checkpoints
  readonly marks: MarkStore
  readonly overviews: Overviews
  readonly comparisons: Comparisons
  readonly runs: RunList
  readonly trends: TrendStore
  readonly metricValues: MetricValueStore
  readonly openRuns: OpenRuns
  readonly trajectories: TrajectoryStore
  readonly eraser: Eraser
  private closing: Promise<void> | undefined

  constructor(
    /** For tables that have no class here. */
    readonly database: Database,
    schema: SchemaEditor,
    node: string,
    private readonly release: () => Promise<void>,
  ) {
    this.records = new RecordStore(database, node)
    this.findings = new FindingStore(database)
    this.traces = new TraceStore(database)
    this.calls = new CallStore(database)
    this.oldTraces = new OldTraces(database)
    this.conversations = new Conversations(database)
    this.embeddings = new EmbeddingStore(database)
    this.outbox = new Outbox(database)
    this.setAside = new SetAsideStore(database)
    this.checkpoints = new Checkpoints(database)
    this.marks = new MarkStore(database)
    this.overviews = new Overviews(database)
    this.comparisons = new Comparisons(database)
    this.runs = new RunList(database)
    this.trends = new TrendStore(database)
    this.metricValues = new MetricValueStore(database)
    this.openRuns = new OpenRuns(database)
    this.trajectories = new TrajectoryStore(database)
    this.eraser = new Eraser(database, schema)
  }

  /** The directory or the server, without credentials. */
  get location(): string {
    return this.database.engine.location
  }

  /** Our own read-only SQL on the views, with values bound to `{name:Type}`. Never give it SQL from a request. */
  select<Row>(sql: string, parameters?: QueryParameters): Promise<Row[]> {
    const { engine, name } = this.database
    return parseAll(engine.queryReadOnly({ sql, parameters, database: name, shape: 'objects' }))
  }

  /** SQL that a user typed, in slices. It cannot change data, or reach files or the network. */
  query(sql: string, signal?: AbortSignal): AsyncIterable<ResultSlice> {
    return userQuery(this.database, sql, signal)
  }

  /** Rejects with `RetryableError` while ClickHouse cannot be reached. */
  async ping(): Promise<void> {
    await this.database.select('SELECT 1')
  }

  /** Whether ClickHouse answers and takes writes. After a refusal it tries a write, since no other may come. */
  async isWritable(): Promise<boolean> {
    const { refusals } = this.database
    if (performance.now() - Math.max(...refusals.values()) < REFUSAL_STANDS_MS) return false
    try {
      await (refusals.size > 0 ? this.checkpoints.set('write-probe', Date.now()) : this.ping())
    } catch {
      return false
    }
    refusals.clear()
    return true
  }

  /** Waits for the writes under way. */
  close(): Promise<void> {
    this.closing ??= this.database.settled().then(this.release)
    return this.closing
  }
}
