import { limitsOf, type PipelineSettings } from '../config/pipeline-settings.ts'
import type { Setup } from '../config/setup.ts'
import { Engine } from '../engine/engine.ts'
import { HistoryCache } from '../engine/history-cache.ts'
import type { TraceRecords } from '../engine/join-logs.ts'
import type { Run } from '../engine/run.ts'
import type { TraceSummary } from '../findings/trace-summary.ts'
import type { Store } from '../store/index.ts'
import type { ConversationTrace } from '../store/traces.ts'
import type { Background } from '../support/background.ts'
import type { Release } from '../support/receipts.ts'
import { excerpt } from '../support/text.ts'
import { LateSpans } from './late-spans.ts'
import { type Loaded, Loader } from './loader.ts'

/** What the server knows of a trace in memory, besides its history. */
export interface TraceNotes {
  readonly logIds: Set<string>
  /** As last published. */
  summary?: TraceSummary
  isFromStorage: boolean
  /** Holds on the exports whose spans wait to be checked, each until a report covers that version of the trace. */
  waiting: { readonly version: number; readonly release: Release }[]
}

/**
 * The histories in memory. Storage is the truth, and they are a cache of it: a trace is always here whole, with its
 * conversation, or not at all. Only one of `load`, `take` and `evict` may be under way at a time.
 */
export class Histories {
  readonly engine: Engine
  readonly cache: HistoryCache
  private readonly notes = new Map<string, TraceNotes>()
  private readonly assembled = new WeakSet<Run>()
  private readonly lateSpans = new LateSpans()
  private readonly loader: Loader

  constructor(
    private readonly store: Store,
    setup: Setup,
    private readonly settings: PipelineSettings,
    private readonly background: Background,
  ) {
    this.engine = new Engine(setup.plan, setup.services)
    this.cache = new HistoryCache(this.engine, limitsOf(settings))
    const logIdsOf = (traceId: string) => this.notes.get(traceId)?.logIds
    this.loader = new Loader({ store, engine: this.engine, mapper: setup.mapper, logIdsOf })
  }

  notesOn(traceId: string): TraceNotes | undefined {
    return this.notes.get(traceId)
  }

  /** Reads what memory lacks of the traces in hand, and of those in `lookUp` and `resumed` even if they are in memory. */
  async load(
    inHand: ReadonlyMap<string, TraceRecords>,
    lookUp: Iterable<string>,
    resumed: readonly string[] = [],
  ): Promise<Loaded> {
    const absent = [...inHand.keys()].filter((traceId) => !this.engine.trace(traceId))
    const traceIds = new Set([...absent, ...lookUp, ...resumed])
    const loaded = await this.background.persist(() => this.loader.load(inHand, traceIds, resumed))
    for (const { trace_id, ended } of loaded.summaries)
      if (ended && inHand.has(trace_id)) this.lateSpans.noteReadBack(performance.now())
    return loaded
  }

  take({ operations, logIds, findings, summaries, fromStorage }: Loaded): void {
    const now = performance.now()
    for (const operation of operations) {
      this.cache.add(operation, now)
      if (!this.notes.has(operation.traceId))
        this.notes.set(operation.traceId, { logIds: new Set(), isFromStorage: false, waiting: [] })
    }
    for (const [traceId, ids] of logIds) {
      const known = this.notes.get(traceId)?.logIds
      for (const id of ids) known?.add(id)
      if (known) this.engine.setLogCount(traceId, known.size)
    }
    for (const traceId of fromStorage) {
      const notes = this.notes.get(traceId)
      if (notes) notes.isFromStorage = true
    }
    for (const summary of summaries) {
      const notes = this.notes.get(summary.trace_id)
      if (notes) notes.summary ??= summary
    }
    for (const finding of findings) this.engine.restore(finding)
  }

  /**
   * The runs that have changed, once the rest of each conversation is in memory. The conversations of `reopen` are
   * looked up anew, for what other processes have added.
   */
  async takeChanged(reopen: Iterable<Run>): Promise<Run[]> {
    const changed = new Set(this.engine.takeChanged())
    const open = [...new Set([...[...changed].filter((run) => !this.assembled.has(run)), ...reopen])]
    const conversationIds = open.flatMap((run) => run.conversationId ?? []).filter((id) => !this.engine.isClosed(id))
    if (conversationIds.length > 0) {
      const members = await this.membersOf(conversationIds)
      const behind = members.filter(({ traceId, spans, logs }) => {
        const trace = this.engine.trace(traceId)
        return !trace || trace.history.arrivedCount < spans || trace.logCount < logs
      })
      if (behind.length > 0)
        this.take(
          await this.load(
            new Map(),
            behind.map(({ traceId }) => traceId),
          ),
        )
      for (const run of this.engine.takeChanged()) changed.add(run)
    }
    for (const run of open) this.assembled.add(run)
    for (const run of changed) this.closeIfFull(run)
    return [...changed]
  }

  evict(canDrop: (run: Run, isShort: boolean) => boolean): void {
    const now = performance.now()
    for (const traceId of this.cache.evict(now, canDrop, { keepsFewEnded: this.lateSpans.areRare(now) })) {
      if (this.notes.get(traceId)?.summary?.ended) this.lateSpans.noteLeft()
      this.notes.delete(traceId)
    }
  }

  /** The traces of which memory holds more than storage does, each with the ids of the spans that are still stored. */
  async findErased(): Promise<Map<string, ReadonlySet<string>>> {
    const stored = await this.background.persist(() => this.store.records.idsOf([...this.notes.keys()]))
    const erased = new Map<string, ReadonlySet<string>>()
    for (const traceId of this.notes.keys()) {
      const spanIds = stored.get(traceId)?.spanIds ?? new Set()
      const history = this.engine.trace(traceId)?.history
      if (history && [...spanIds].filter((id) => history.has(id)).length < history.arrivedCount)
        erased.set(traceId, spanIds)
    }
    return erased
  }

  /** Lets a run go whatever work it has. Gives the holds that were waiting on each of its traces. */
  drop(run: Run): [traceId: string, holds: Release[]][] {
    return this.cache.drop(run).map((traceId) => {
      const holds = this.notes.get(traceId)?.waiting.map(({ release }) => release) ?? []
      this.notes.delete(traceId)
      return [traceId, holds]
    })
  }

  /** Leaves out the conversations that are too long to assemble. */
  private async membersOf(conversationIds: readonly string[]): Promise<ConversationTrace[]> {
    const limit = this.settings.max_conversation_traces
    const members = await this.background.persist(() => this.store.traces.ofConversations(conversationIds, limit + 1))
    const counts = new Map<string, number>()
    for (const { conversationId } of members) counts.set(conversationId, (counts.get(conversationId) ?? 0) + 1)
    for (const [conversationId, count] of counts) if (count > limit) this.close(conversationId)
    return members.filter(({ conversationId }) => !this.engine.isClosed(conversationId))
  }

  /** A service that gives all its traces one conversation id would otherwise make a run that never ends. */
  private closeIfFull(run: Run): void {
    const { max_conversation_traces } = this.settings
    if (run.conversationId === undefined || this.engine.isClosed(run.conversationId)) return
    if (run.traces.size > max_conversation_traces || this.cache.bytesOf(run) > this.cache.limits.maxBytes / 2)
      this.close(run.conversationId)
  }

  private close(conversationId: string): void {
    this.engine.close(conversationId)
    this.background.logger.warn(
      'A conversation is too long to check as one (pipeline.max_conversation_traces). Its further traces are checked alone.',
      { conversation: excerpt(conversationId) },
    )
  }
}
