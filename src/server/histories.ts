import type { PipelineSettings } from '../config/pipeline-settings.ts'
import type { Setup } from '../config/setup.ts'
import type { Operation } from '../dialects/operation.ts'
import { type Conversation, servicesOf } from '../engine/conversations.ts'
import { Engine } from '../engine/engine.ts'
import { HistoryCache, type HistoryLimits } from '../engine/history-cache.ts'
import { groupByTrace, mapTrace, type TraceRecords } from '../engine/join-logs.ts'
import type { Run } from '../engine/run.ts'
import type { TraceSummary } from '../findings/trace-summary.ts'
import { type Member, membersOf } from '../store/conversations.ts'
import type { Store } from '../store/index.ts'
import { flatMap, mapDefined } from '../support/arrays.ts'
import type { Background } from '../support/background.ts'
import { MEGABYTE } from '../support/bytes.ts'
import { isPassing } from '../support/errors.ts'
import { digest } from '../support/hash.ts'
import { getOrCreate } from '../support/maps.ts'
import { excerpt } from '../support/text.ts'
import { type Faults, wholeTrace } from './faults.ts'
import { LateSpans } from './late-spans.ts'
import { type Loaded, Loader } from './loader.ts'
import { LongBudgets } from './long-budgets.ts'
import type { LookedUp } from './look-ahead.ts'
import type { Custody } from './workers/custody.ts'
import type { Parcel, Ticket } from './workers/protocol.ts'

/** What a worker knows of a trace in memory, besides its history. */
export interface TraceNotes {
  readonly logIds: Set<string>
  /** As last published. */
  summary?: TraceSummary
  isFromStorage: boolean
  /**
   * Another process may have stored more of it while this one checked it, so each report is followed by a look at
   * storage. Of the two, the one that looks last sees all of the run, and its findings stand.
   */
  secondLook?: 'due' | 'asked for'
  /** The parcels that wait to be checked, each until a report covers that version of the trace. */
  waiting: { readonly version: number; readonly ticket: Ticket }[]
}

/** A trace with work undone that memory does not account for, and the parcels that wait on it. */
export type Orphan = [traceId: string, tickets: Ticket[]]

export interface HistoriesParts {
  readonly store: Store
  readonly setup: Setup
  readonly settings: PipelineSettings
  /** This worker's share. */
  readonly limits: HistoryLimits
  readonly custody: Custody
  readonly background: Background
  readonly faults: Faults
}

/**
 * A worker's histories. Storage is the truth, and they are a cache of it: a trace is always here whole, with its
 * conversation, or not at all. Only one of `load`, `take` and `evict` may be under way at a time.
 */
export class Histories {
  readonly engine: Engine
  readonly cache: HistoryCache
  readonly longBudgets: LongBudgets
  private readonly notes = new Map<string, TraceNotes>()
  /** Those whose stored traces have been read. A conversation that gains a service is a new object. */
  private readonly assembled = new WeakSet<Conversation>()
  private readonly lateSpans = new LateSpans()
  private readonly loader: Loader

  constructor(private readonly parts: HistoriesParts) {
    const { store, setup, limits, background } = parts
    this.engine = new Engine(setup.plan, setup.services)
    this.cache = new HistoryCache(this.engine, limits)
    this.longBudgets = new LongBudgets(store, this.engine, setup.plan, background)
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
    lookedUp: LookedUp = new Map(),
  ): Promise<Loaded> {
    const absent = [...inHand.keys()].filter((traceId) => !this.engine.trace(traceId))
    const traceIds = new Set([...absent, ...lookUp, ...resumed])
    const read = (chosen?: readonly string[]): Promise<Loaded> => {
      const only = chosen && new Set(chosen)
      const isChosen = (traceId: string): boolean => only?.has(traceId) ?? true
      const records = new Map([...inHand].filter(([traceId]) => isChosen(traceId)))
      return this.loader.load(records, new Set([...traceIds].filter(isChosen)), resumed.filter(isChosen), lookedUp)
    }
    const loaded = await this.parts.background.persist(read).catch(async (error) => {
      if (isPassing(error)) throw error
      const all = [...new Set([...inHand.keys(), ...traceIds])]
      const sound = await this.parts.faults.spare(all, read, (traceId) => wholeTrace('check', traceId))
      return this.parts.background.persist(() => read(sound))
    })
    for (const { trace_id, ended } of loaded.summaries)
      if (ended && inHand.has(trace_id)) this.lateSpans.noteReadBack(performance.now())
    return loaded
  }

  /**
   * Whether spans can go into memory with no help from storage: they are new, to a run that is here and has reported on
   * all that it has, and whose content does not come in log records.
   */
  canTakeEarly({ traceId, spans, logs }: Parcel): boolean {
    const run = this.engine.runOf(traceId)
    if (!run || logs.length > 0 || this.notes.get(traceId)?.logIds.size !== 0) return false
    for (const member of run.traces.keys()) if (this.notes.get(member)?.waiting.length !== 0) return false
    return !spans.some(({ spanId }) => run.traces.get(traceId)?.history.has(spanId))
  }

  takeEarly(parcels: readonly Parcel[]): Operation[] {
    const operations = flatMap(groupByTrace(parcels).values(), (records) => mapTrace(records, this.parts.setup.mapper))
    this.take({ operations, logIds: new Map(), findings: [], summaries: [], fromStorage: new Set() })
    return operations
  }

  take({ operations, logIds, findings, summaries, fromStorage }: Loaded): void {
    const now = performance.now()
    for (const operation of operations) {
      const { traceId, spanId } = operation
      try {
        this.cache.add(operation, now)
      } catch (error) {
        this.parts.faults
          .setAside([{ stage: 'check', traceId, itemId: spanId }], error)
          .catch(this.parts.background.onError)
      }
      if (!this.notes.has(traceId) && this.engine.trace(traceId))
        this.notes.set(traceId, { logIds: new Set(), isFromStorage: false, waiting: [] })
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
    for (const traceId of new Set(operations.map((operation) => operation.traceId))) this.handOverIfForeign(traceId)
  }

  /** The traces whose second look must now be asked for. */
  takeSecondLooks(): string[] {
    const due = [...this.notes].filter(([, { secondLook }]) => secondLook === 'due')
    for (const [, notes] of due) notes.secondLook = 'asked for'
    return due.map(([traceId]) => traceId)
  }

  /** Forgets the traces that have gone to other workers. */
  dropReleased(): void {
    for (const traceId of this.parts.custody.takeReleased()) this.remove(traceId)
  }

  /**
   * The runs that have changed, once the rest of each conversation is in memory. The runs of the `refreshed` traces
   * are looked up anew, for what other processes have added.
   */
  async takeChanged(refreshed: ReadonlySet<string>): Promise<Run[]> {
    const { engine } = this
    const changed = new Set(engine.takeChanged())
    const isOpen = (run: Run): boolean => {
      const conversation = engine.conversationOf(run)
      return conversation !== undefined && !this.assembled.has(conversation)
    }
    let open = [...new Set([...[...changed].filter(isOpen), ...mapDefined(refreshed, (id) => engine.runOf(id))])]
    // What is read for one conversation can link it to another.
    while (open.length > 0) {
      await this.assemble(open)
      for (const run of engine.takeChanged()) changed.add(run)
      open = [...changed].filter(isOpen)
    }
    for (const run of changed) this.closeIfFull(run)
    const alone = [...changed].flatMap((run) => (run.conversationId === undefined ? [...run.traces.keys()] : []))
    for (const traceId of [...alone, ...refreshed]) engine.carry(traceId, this.longBudgets.carriedTo(traceId))
    for (const run of engine.takeChanged()) changed.add(run)
    return [...changed].filter(({ traces }) => traces.size > 0)
  }

  evict(canDrop: (run: Run, isShort: boolean) => boolean): void {
    const now = performance.now()
    for (const traceId of this.cache.evict(now, canDrop, { keepsFewEnded: this.lateSpans.areRare(now) })) {
      if (this.notes.get(traceId)?.summary?.ended) this.lateSpans.noteLeft()
      this.notes.delete(traceId)
      this.parts.custody.doubt([traceId])
    }
  }

  /** The traces of which memory holds more than storage does, each with the ids of the spans that are still stored. */
  async findErased(): Promise<Map<string, ReadonlySet<string>>> {
    const stored = await this.parts.background.persist(() => this.parts.store.records.idsOf([...this.notes.keys()]))
    const erased = new Map<string, ReadonlySet<string>>()
    for (const traceId of this.notes.keys()) {
      const spanIds = stored.get(traceId)?.spanIds ?? new Set()
      const history = this.engine.trace(traceId)?.history
      if (history && [...spanIds].filter((id) => history.has(id)).length < history.arrivedCount)
        erased.set(traceId, spanIds)
    }
    return erased
  }

  /** Removes what was concluded from erased spans while they were still in memory. */
  eraseResults(traceIds: readonly string[]): Promise<void> {
    return this.parts.background.persist(() => this.parts.store.eraser.eraseResults(traceIds))
  }

  /** Lets a run go whatever work it has. */
  drop(run: Run): Orphan[] {
    return this.cache.drop(run).map((traceId) => {
      const tickets = this.notes.get(traceId)?.waiting.map(({ ticket }) => ticket) ?? []
      this.notes.delete(traceId)
      this.parts.custody.doubt([traceId])
      return [traceId, tickets]
    })
  }

  /** Before any of its new spans is checked, so that it is never judged without its conversation. */
  private handOverIfForeign(traceId: string): void {
    const { custody } = this.parts
    const conversation = this.engine.conversationNamedBy(traceId)
    if (!conversation || custody.owns(conversation.id)) return
    this.remove(traceId)
    custody.handOver(traceId, conversation.id)
  }

  private remove(traceId: string): void {
    this.cache.remove(traceId)
    this.notes.delete(traceId)
  }

  /** Reads the stored traces of these runs' conversations, unless they are too many. */
  private async assemble(runs: readonly Run[]): Promise<void> {
    const { engine } = this
    const { store, custody } = this.parts
    const limit = this.parts.settings.max_conversation_traces
    const all = mapDefined(runs, (run) => {
      const conversation = engine.conversationOf(run)
      return conversation && { run, conversation }
    })
    const open = all.filter(({ conversation }) => !engine.isClosed(conversation))
    const ids = open.map(({ conversation }) => conversation.id)
    const byId = new Map<string, Member[]>()
    for (const member of await this.parts.background.persist(() => store.conversations.members(ids, limit + 1)))
      getOrCreate(byId, digest(member.id), () => []).push(member)
    const behind: string[] = []
    for (const { run, conversation } of open) {
      const members = membersOf(conversation, byId.get(digest(conversation.id)) ?? [])
      if (members.length > limit) await this.closeStored(run, conversation, members)
      else for (const member of members) if (this.lacks(member)) behind.push(member.traceId)
    }
    for (const { conversation } of all) this.assembled.add(conversation)
    if (behind.length === 0) return
    const granted = await custody.claim(behind)
    // Now, since a trace that had gone before may be among them.
    this.dropReleased()
    this.take(await this.load(new Map(), granted))
  }

  private lacks({ traceId, spans, logs }: Member): boolean {
    const trace = this.engine.trace(traceId)
    return !trace || trace.history.arrivedCount < spans || trace.logCount < logs
  }

  private async closeStored(run: Run, conversation: Conversation, members: readonly Member[]): Promise<void> {
    const [opening] = run.traces.values()
    this.close({ id: conversation.id, services: servicesOf([conversation, ...members]) })
    // The few traces that have just come would otherwise pass for the whole of it.
    if (!this.assembled.has(conversation)) this.engine.regroup(run)
    const service = opening?.history.first?.service ?? ''
    await this.longBudgets.addUp({ conversation, service, agent: opening?.history.agent })
  }

  /** A service that gives all its traces one conversation id would otherwise make a run that never ends. */
  private closeIfFull(run: Run): void {
    const { max_conversation_traces, history_mb } = this.parts.settings
    const conversation = this.engine.conversationOf(run)
    if (!conversation || this.engine.isClosed(conversation)) return
    if (run.traces.size > max_conversation_traces || this.cache.bytesOf(run) > (history_mb * MEGABYTE) / 2)
      this.close(conversation)
  }

  private close(conversation: Conversation): void {
    this.engine.close(conversation)
    this.parts.background.logger.warn(
      'A conversation is too long to check as one (pipeline.max_conversation_traces). Its further traces are checked alone.',
      { conversation: excerpt(conversation.id) },
    )
  }
}
