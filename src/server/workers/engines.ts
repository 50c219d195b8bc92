import { setTimeout as sleep } from 'node:timers/promises'
import { type WorkerHost, workersFor } from '../../config/workers.ts'
import type { Finding } from '../../findings/finding.ts'
import { type Batch, serviceOf } from '../../otlp/types.ts'
import type { Output } from '../../outputs/output.ts'
import type { Store } from '../../store/index.ts'
import { mapDefined } from '../../support/arrays.ts'
import type { Background } from '../../support/background.ts'
import { getOrCreate } from '../../support/maps.ts'
import type { Receipt } from '../../support/receipts.ts'
import { type Faults, wholeTrace } from '../faults.ts'
import type { Publisher } from '../publisher.ts'
import { Unchecked } from '../unchecked.ts'
import { Arrivals } from './arrivals.ts'
import type { Errand, Holding } from './holdings.ts'
import type { Answer, HostApi, Inquiry, Report, WorkerLoad } from './protocol.ts'
import { lendStore } from './remote-store.ts'
import { Router, refreshOf } from './router.ts'
import { Supervisor } from './supervisor.ts'

export interface EnginesParts {
  readonly host: WorkerHost
  readonly store: Store
  readonly publisher: Publisher
  readonly outputs: readonly Output[]
  readonly background: Background
  readonly faults: Faults
}

interface Origin {
  readonly write?: Promise<void>
  /** The traces whose work was cut short. */
  readonly resumed?: readonly string[]
}

/** For the main thread, which receives, stores and answers. */
const SPARE_CORES = 1
const FINISH_POLL_MS = 10

/** The engines in their worker threads, as the main thread sees them. */
export class Engines {
  readonly unchecked = new Unchecked()
  private readonly supervisors: Supervisor[]
  private readonly router: Router
  private readonly arrivals: Arrivals
  /** By the workers that have ended. */
  private droppedEarlier = 0

  constructor(private readonly parts: EnginesParts) {
    const { host, publisher, outputs, background, faults } = parts
    const count = workersFor(host.config, SPARE_CORES)
    this.arrivals = new Arrivals(outputs, faults)
    this.router = new Router({
      workers: count,
      threadOf: (worker) => this.supervisors[worker]?.thread,
      isPublishing: (traceId) => publisher.isPublishing(traceId),
      onBarred: (traceId, errands, cause) => void this.setAside(traceId, errands, cause).catch(background.onError),
    })
    this.supervisors = Array.from(
      { length: count },
      (_, index) =>
        new Supervisor({
          host,
          seat: { index, count },
          api: this.apiFor(index),
          hasArrivals: outputs.some(({ onArrival }) => onArrival),
          background,
          onEnded: (cause, traceId) => this.onEnded(index, cause, traceId),
          onReplaced: () => this.router.onReplaced(index),
        }),
    )
  }

  get load(): WorkerLoad {
    const loads = this.supervisors.map(({ load }) => load)
    const sum = (key: Exclude<keyof WorkerLoad, 'isRetrying'>) => loads.reduce((total, load) => total + load[key], 0)
    return {
      modelBacklog: sum('modelBacklog'),
      droppedWithModelWork: this.droppedEarlier + sum('droppedWithModelWork'),
      traces: sum('traces'),
      historyBytes: sum('historyBytes'),
      isRetrying: loads.some(({ isRetrying }) => isRetrying),
    }
  }

  async start(): Promise<void> {
    await Promise.all(this.supervisors.map((supervisor) => supervisor.start()))
  }

  holdingOf(traceId: string): Readonly<Holding> | undefined {
    return this.router.holdings.get(traceId)
  }

  /** Whether the trace has brought down workers, and is given to no more. */
  isBarred(traceId: string): boolean {
    return this.router.barOn(traceId) !== undefined
  }

  /**
   * Has records checked: those that are stored, or that `write` is storing. Nothing follows from them if it fails. The
   * receipt is held until their text checks are published.
   */
  add(batch: Batch, receipt: Receipt, { write, resumed = [] }: Origin): void {
    const { outputs } = this.parts
    const insert = write && this.router.follow(write)
    const shares = new Map(resumed.map((traceId): [string, Batch] => [traceId, { spans: [], logs: [] }]))
    const shareOf = (traceId: string): Batch => getOrCreate(shares, traceId, () => ({ spans: [], logs: [] }))
    for (const span of batch.spans) shareOf(span.traceId).spans.push(span)
    for (const log of batch.logs) if (log.traceId !== '') shareOf(log.traceId).logs.push(log)
    const wasCutShort = new Set(resumed)
    this.router.send(
      [...shares].map(([traceId, share]) => {
        const hold = receipt.hold()
        const first = share.spans[0] ?? share.logs[0]
        const check = first && this.unchecked.add(traceId)
        const release = (): void => {
          if (insert?.isStored !== false) for (const output of outputs) output.onChecked?.(share.spans)
          check?.()
          hold()
        }
        return {
          parcel: { ...share, traceId, isRefresh: false, isResumed: wasCutShort.has(traceId) },
          receipt,
          insert,
          service: first && serviceOf(first.resource),
          release,
        }
      }),
    )
  }

  /** Brings these traces, and their conversations, up to what storage holds. */
  refresh(traceIds: readonly string[]): void {
    this.router.send(traceIds.map((traceId) => ({ parcel: refreshOf(traceId) })))
  }

  /** As `refresh`, and resolves when that is done. */
  bringIn(traceId: string): Promise<void> {
    return new Promise((onTaken) => this.router.send([{ parcel: refreshOf(traceId), onTaken }]))
  }

  /** Tells runs of stored findings that came from outside their checks, so that they count and revise them. */
  restore(findings: readonly Finding[]): void {
    this.router.send(findings.map((finding) => ({ parcel: { ...refreshOf(finding.trace_id), findings: [finding] } })))
  }

  /** Drops from memory whatever has been erased from storage. */
  forgetErased(): void {
    this.router.forgetErased()
  }

  async decide(traceId: string, inquiry: Inquiry): Promise<Answer> {
    if (this.isBarred(traceId)) return 'late'
    const supervisor = this.supervisors[this.router.holdings.workerOf(traceId)]
    return (await supervisor?.ask((thread) => thread.call('decide', inquiry))) ?? 'left'
  }

  /**
   * Resolves when the rest of the trace's conversation, as far as it was added, is checked and published. Earlier
   * turns may still wait at other workers, which have yet to find out where they belong.
   */
  async finishConversationOf(traceId: string): Promise<void> {
    const { holdings } = this.router
    const { conversationId, worker: owner } = holdings.get(traceId) ?? {}
    if (conversationId === undefined || this.supervisors.length === 1) return
    this.router.admitWaiting({ all: true })
    const sortAt = async (supervisor: Supervisor, worker: number): Promise<void> => {
      while (worker !== owner && holdings.backlogOf(worker) > 0) {
        if (await supervisor.ask((thread) => thread.call('sort'))) return
        await sleep(FINISH_POLL_MS, undefined, { signal: this.parts.background.signal })
      }
    }
    await Promise.all(this.supervisors.map(sortAt))
    await this.unchecked.done((other) => holdings.get(other)?.conversationId === conversationId)
  }

  /** Resolves when the text checks on all that was added are done and reported. */
  async finishText(): Promise<void> {
    for (;;) {
      await Promise.all(this.supervisors.map((each) => each.ask((thread) => thread.call('finishText'))))
      // A trace may have moved to a worker that had already answered.
      if (!this.router.hasErrands) return
      await sleep(FINISH_POLL_MS, undefined, { signal: this.parts.background.signal })
    }
  }

  /** The same for the model checks of the runs in memory. */
  async finishModels(): Promise<void> {
    await Promise.all(this.supervisors.map((each) => each.ask((thread) => thread.call('finishAll'))))
  }

  private apiFor(worker: number): HostApi {
    const { store, outputs, background } = this.parts
    const { router } = this
    const { holdings } = router
    return {
      useStore: lendStore(store),
      log: (level, message, fields) => background.logger[level](message, fields),
      beat: (load) => {
        this.supervisors[worker]?.noteBeat(load)
        // Errands also end when an insert fails, or their trace moves or is set aside.
        router.admitWaiting()
        return this.load.historyBytes - load.historyBytes
      },
      arrive: (tickets, repeats) =>
        this.arrivals.pass(
          mapDefined(tickets, (ticket) => holdings.errandOf(ticket)),
          repeats,
        ),
      publish: (report, load) => {
        this.supervisors[worker]?.noteBeat(load)
        return this.publish(worker, report)
      },
      finish: (tickets) => {
        settle(holdings.redeem(tickets))
        router.admitWaiting()
      },
      claim: (traceIds) => this.claim(worker, traceIds),
      handOver: (traceId, conversationId, admissions) => router.handOver(worker, traceId, conversationId, admissions),
      leave: (traceIds) => {
        for (const traceId of traceIds) holdings.leave(traceId, worker)
      },
      refresh: (traceIds) => this.refresh(traceIds),
      erased: (traces) => {
        for (const output of outputs) output.onErased?.(traces)
      },
    }
  }

  private publish(worker: number, { changes, updates, embeddings, tickets }: Report): Promise<void> {
    const { publisher } = this.parts
    const { holdings } = this.router
    // A trace that has moved is checked anew by its next holder, from what is stored.
    const isOwn = (traceId: string): boolean => (holdings.get(traceId)?.worker ?? worker) === worker
    const own = updates.filter(({ summary }) => isOwn(summary.trace_id))
    for (const { summary } of own) {
      const holding = holdings.open(summary.trace_id, worker)
      holding.isInMemory = true
      holding.conversationId = summary.conversation_id ?? undefined
      holding.spans = Math.max(summary.spans, holding.errands.size > 0 ? holding.spans : 0)
    }
    const errands = holdings.redeem(tickets)
    for (const { onTaken } of errands) onTaken?.()
    publisher.addEmbeddings(embeddings)
    const published = new Promise<void>((stored) =>
      publisher.add(
        changes.filter(({ finding }) => isOwn(finding.trace_id)),
        own,
        [...mapDefined(errands, ({ release }) => release), stored],
      ),
    )
    this.router.admitWaiting()
    return published
  }

  private async claim(worker: number, traceIds: readonly string[]): Promise<string[]> {
    const { publisher } = this.parts
    const { router } = this
    const taken = traceIds.filter((traceId) => {
      const holding = router.holdings.get(traceId)
      return holding?.worker !== worker || !holding.isInMemory
    })
    router.claim(worker, traceIds)
    if (taken.some((traceId) => publisher.isPublishing(traceId))) await publisher.flush()
    return traceIds.filter((traceId) => router.holdings.get(traceId)?.worker === worker)
  }

  private onEnded(worker: number, cause: Error, traceId: string): void {
    const fields = { cause: cause.message, trace_id: this.holdingOf(traceId) && traceId }
    this.parts.background.logger.error('A worker thread is replaced. Its runs come back from storage.', fields)
    // One more, which has the model checks that it left looked for.
    this.droppedEarlier += (this.supervisors[worker]?.load.droppedWithModelWork ?? 0) + 1
    this.router.onEnded(worker, cause, traceId)
  }

  /** Its spans go on unchecked. */
  private async setAside(traceId: string, errands: readonly Errand[], cause: Error): Promise<void> {
    const reason = new Error(`Its checks brought down two worker threads: ${cause.message}`)
    for (const { insert } of errands) await insert?.ended
    await this.arrivals.pass(errands.filter(({ insert }) => insert?.isStored !== false))
    await this.parts.faults.setAside([wholeTrace('check', traceId)], reason)
    settle(errands)
  }
}

function settle(errands: readonly Errand[]): void {
  for (const { onTaken, release } of errands) {
    onTaken?.()
    release?.()
  }
}
