import type { Mapper } from '../dialects/index.ts'
import type { Operation } from '../dialects/operation.ts'
import type { Engine } from '../engine/engine.ts'
import { mapTrace, type TraceRecords } from '../engine/join-logs.ts'
import type { Finding } from '../findings/finding.ts'
import type { TraceSummary } from '../findings/trace-summary.ts'
import type { SpanRef, Store, StoredIds } from '../store/index.ts'
import { readOperations } from '../store/reading/operations.ts'
import type { LookedUp } from './look-ahead.ts'

/** What must be added to memory for some traces to be whole. */
export interface Loaded {
  readonly operations: Operation[]
  readonly logIds: Map<string, ReadonlySet<string>>
  readonly findings: Finding[]
  readonly summaries: TraceSummary[]
  /** The traces that have been here before, or have come in through another process. */
  readonly fromStorage: Set<string>
}

export interface LoaderOptions {
  readonly store: Store
  readonly engine: Engine
  readonly mapper: Mapper
  /** The ids of the log records that a trace in memory has taken in. */
  logIdsOf(traceId: string): ReadonlySet<string> | undefined
}

const NO_IDS: ReadonlySet<string> = new Set()

/**
 * Completes traces from storage. It changes nothing, so a failed load can simply be tried again. Storage is in another
 * thread, so even a question about no trace would have to wait its turn.
 */
export class Loader {
  constructor(private readonly options: LoaderOptions) {}

  /**
   * `inHand` has just been stored. For the traces in `lookUp`, storage may hold more than memory does. Those in
   * `resumed` may have findings there even without a summary.
   */
  async load(
    inHand: ReadonlyMap<string, TraceRecords>,
    lookUp: ReadonlySet<string>,
    resumed: readonly string[],
    lookedUp: LookedUp,
  ): Promise<Loaded> {
    const { store, engine, mapper } = this.options
    const absent = [...lookUp].filter((traceId) => !engine.trace(traceId))
    const unknown = [...lookUp].filter((traceId) => !lookedUp.has(traceId))
    const stored = new Map([...lookedUp, ...(unknown.length > 0 ? await store.records.idsOf(unknown) : [])])
    const summarized = absent.filter((traceId) => stored.get(traceId)?.hasSummary)
    const summaries = summarized.length > 0 ? await store.traces.get(summarized) : []
    const loaded: Loaded = {
      operations: [],
      logIds: new Map(),
      findings: [],
      summaries,
      fromStorage: new Set([...resumed, ...summaries.map((summary) => summary.trace_id)]),
    }
    const toRead: SpanRef[] = []
    for (const traceId of new Set([...inHand.keys(), ...lookUp])) {
      const records = inHand.get(traceId) ?? { spans: new Map(), logs: new Map() }
      const { direct, indirect } = this.divide(traceId, records, stored.get(traceId), loaded)
      for (const operation of mapTrace(direct, mapper)) loaded.operations.push(operation)
      for (const spanId of indirect) toRead.push({ traceId, spanId })
    }
    const hasLogs = (traceId: string) => loaded.logIds.has(traceId) || Boolean(this.options.logIdsOf(traceId)?.size)
    const read = await readOperations(store, mapper, toRead, hasLogs)
    for (const operation of read) loaded.operations.push(operation)
    // A replica may not have them yet.
    const found = new Set(read.map(({ traceId, spanId }) => traceId + spanId))
    const missing = new Set(toRead.map(({ traceId, spanId }) => traceId + spanId).filter((id) => !found.has(id)))
    for (const [traceId, { spans, logs }] of missing.size > 0 ? inHand : []) {
      const unread = new Map([...spans].filter(([spanId]) => missing.has(traceId + spanId)))
      for (const operation of mapTrace({ spans: unread, logs }, mapper)) loaded.operations.push(operation)
    }
    if (loaded.fromStorage.size === 0) return loaded
    return { ...loaded, findings: await store.findings.ofTraces(loaded.fromStorage) }
  }

  /** Which spans can be mapped as they are, and which must be read: unknown ones, and those that logs may complete. */
  private divide(
    traceId: string,
    { spans, logs }: TraceRecords,
    stored: StoredIds | undefined,
    loaded: Loaded,
  ): { direct: TraceRecords; indirect: Set<string> } {
    const history = this.options.engine.trace(traceId)?.history
    const knownLogs = this.options.logIdsOf(traceId) ?? NO_IDS
    const freshSpans = [...spans].filter(([spanId]) => !history?.has(spanId))
    const freshLogs = [...logs].filter(([id]) => !knownLogs.has(id))
    const strangeLogs = [...(stored?.logIds ?? [])].filter((id) => !knownLogs.has(id) && !logs.has(id))

    const indirect = new Set<string>()
    for (const spanId of stored?.spanIds ?? []) {
      const isStrange = !spans.has(spanId) && !history?.has(spanId)
      if (isStrange) loaded.fromStorage.add(traceId)
      if (isStrange || strangeLogs.length > 0) indirect.add(spanId)
    }
    if (knownLogs.size + freshLogs.length + strangeLogs.length === 0)
      return { direct: { spans: new Map(freshSpans), logs }, indirect }

    if (freshLogs.length + strangeLogs.length > 0)
      loaded.logIds.set(traceId, new Set([...freshLogs.map(([id]) => id), ...strangeLogs]))
    for (const [spanId] of freshSpans) indirect.add(spanId)
    for (const [, { spanId }] of freshLogs) if (history?.has(spanId)) indirect.add(spanId)
    return { direct: { spans: new Map(), logs: new Map() }, indirect }
  }
}
