import { LRUCache } from 'lru-cache'
import type { Admission } from '../../engine/gate/admissions.ts'
import { flatMap } from '../../support/arrays.ts'
import { getOrCreate } from '../../support/maps.ts'
import type { Thread } from '../../support/threads/thread.ts'
import { type Errand, Holdings, type Insert, workerFor } from './holdings.ts'
import type { Parcel, SentParcel, WorkerApi } from './protocol.ts'
import { Waitlist } from './waitlist.ts'

export interface RouterParts {
  readonly workers: number
  /** Undefined while it is being replaced. */
  threadOf(worker: number): Pick<Thread<WorkerApi>, 'tell'> | undefined
  /** Whether a report on the trace is on its way into storage. */
  isPublishing(traceId: string): boolean
  /** For the errands of a trace that no worker may be given. */
  onBarred(traceId: string, errands: readonly Errand[], cause: Error): void
}

/** A trace that brings down two workers is taken to be the cause. */
const MAX_DEATHS = 2
const SUSPECTS_REMEMBERED = 10_000
/** A worker is given further traces while fewer than this wait for their checks there, and then many at once. */
const MAX_BACKLOG = 1000
const LEAST_ROOM = MAX_BACKLOG / 4

/** Sends each parcel to the worker that holds its trace, and again to the next if the trace moves or the worker dies. */
export class Router {
  readonly holdings: Holdings
  /** The ends of the workers that each trace was the last work of. */
  private readonly suspects = new LRUCache<string, Error[]>({ max: SUSPECTS_REMEMBERED })
  private readonly waitlists: readonly Waitlist[]
  private erasures = 0
  private inserts = 0

  constructor(private readonly parts: RouterParts) {
    this.holdings = new Holdings(parts.workers)
    this.waitlists = Array.from({ length: parts.workers }, () => new Waitlist())
  }

  get hasErrands(): boolean {
    return this.holdings.hasErrands || this.waitlists.some(({ isEmpty }) => !isEmpty)
  }

  /** Why no worker is given the trace, if that is so. */
  barOn(traceId: string): Error | undefined {
    return this.suspects.get(traceId)?.[MAX_DEATHS - 1]
  }

  send(errands: readonly Omit<Errand, 'erasures'>[]): void {
    const due = flatMap(errands, (errand): Errand[] => {
      const { traceId, isRefresh } = errand.parcel
      const holding = this.holdings.get(traceId)
      const waitlist = this.waitlists[this.holdings.workerOf(traceId)] as Waitlist
      waitlist.add({ ...errand, erasures: this.erasures })
      return isRefresh || holding?.isInMemory || holding?.errands.size ? waitlist.takeTrace(traceId) : []
    })
    this.admit(due)
  }

  /** Sends waiting traces to the workers that have room, or with `all` to every worker. */
  admitWaiting({ all = false } = {}): void {
    this.admit([], all)
  }

  /** Tells the workers how the write ends. If it fails, the errands that name it are over. */
  follow(write: Promise<void>): Insert {
    const { holdings, parts } = this
    const settle = (isStored: boolean): void => {
      insert.isStored = isStored
      for (const { parcel, release } of holdings.redeem(isStored ? [] : holdings.ticketsOf(insert))) {
        const holding = holdings.get(parcel.traceId)
        if (holding && !holding.isInMemory) holdings.leave(parcel.traceId, holding.worker)
        release?.()
      }
      for (let worker = 0; worker < parts.workers; worker++) parts.threadOf(worker)?.tell('settle', insert.id, isStored)
    }
    const insert: Insert = {
      id: ++this.inserts,
      ended: write.then(
        () => settle(true),
        () => settle(false),
      ),
    }
    return insert
  }

  handOver(from: number, traceId: string, conversationId: string, admissions: readonly Admission[]): void {
    const holding = this.holdings.get(traceId)
    if (holding?.worker !== from) return
    holding.conversationId = conversationId
    this.move(traceId, workerFor(conversationId, this.parts.workers))
    this.send([{ parcel: { ...refreshOf(traceId), admissions } }])
  }

  /**
   * Makes the worker the holder of traces that storage shows to be in its conversations. Not of one that is known to
   * be in another's: storage lags behind the workers.
   */
  claim(worker: number, traceIds: readonly string[]): void {
    for (const traceId of traceIds.filter((id) => !this.barOn(id))) {
      const { worker: holder, conversationId } = this.holdings.open(traceId, worker)
      const isOwned = conversationId !== undefined && workerFor(conversationId, this.parts.workers) === holder
      if (holder !== worker && !isOwned) this.move(traceId, worker)
    }
  }

  forgetErased(): void {
    this.erasures++
    for (let worker = 0; worker < this.parts.workers; worker++) this.parts.threadOf(worker)?.tell('forgetErased')
  }

  /** `lastTraceId` is what it was working on. */
  onEnded(worker: number, cause: Error, lastTraceId: string): void {
    const { holdings } = this
    if (holdings.get(lastTraceId)?.worker === worker) {
      this.suspects.set(lastTraceId, [...(this.suspects.get(lastTraceId) ?? []), cause])
      if (this.barOn(lastTraceId)) this.parts.onBarred(lastTraceId, holdings.close(lastTraceId), cause)
    }
    for (const traceId of holdings.heldBy(worker)) holdings.leave(traceId, worker)
  }

  onReplaced(worker: number): void {
    this.deliver(this.holdings.heldBy(worker).flatMap((traceId) => this.holdings.move(traceId, worker)))
  }

  private admit(due: readonly Errand[], all = false): void {
    const admitted = flatMap(this.waitlists.entries(), ([worker, waitlist]) => {
      const room = all ? Number.POSITIVE_INFINITY : MAX_BACKLOG - this.holdings.backlogOf(worker)
      return waitlist.isEmpty || room < LEAST_ROOM ? [] : waitlist.take(room)
    })
    const errands = due.concat(admitted)
    this.deliver(errands)
    for (const { parcel } of errands) {
      const holding = this.holdings.get(parcel.traceId)
      if (holding) holding.spans += parcel.spans.length
    }
  }

  private move(traceId: string, worker: number): void {
    // Parcels may be on their way to the old holder still. It must not take them for its own.
    this.parts.threadOf(this.holdings.open(traceId).worker)?.tell('release', traceId)
    this.deliver(this.holdings.move(traceId, worker))
  }

  private deliver(errands: readonly Errand[]): void {
    const { threadOf, isPublishing, onBarred } = this.parts
    const byWorker = new Map<number, SentParcel[]>()
    const missedAnErasure = new Set<number>()
    for (const errand of errands) {
      if (errand.insert?.isStored === false) {
        errand.release?.()
        continue
      }
      const { traceId } = errand.parcel
      const bar = this.barOn(traceId)
      if (bar) {
        if (errand.parcel.isRefresh) errand.onTaken?.()
        else onBarred(traceId, [errand], bar)
        continue
      }
      const { worker, isInMemory } = this.holdings.open(traceId)
      const [ticket, mustFlush] = [this.holdings.issue(errand), !isInMemory && isPublishing(traceId)]
      const insert = errand.insert?.isStored ? undefined : errand.insert?.id
      getOrCreate(byWorker, worker, () => []).push({ ...errand.parcel, ticket, mustFlush, insert })
      if (errand.erasures !== this.erasures) missedAnErasure.add(worker)
    }
    for (const [worker, parcels] of byWorker) threadOf(worker)?.tell('add', parcels)
    for (const worker of missedAnErasure) threadOf(worker)?.tell('forgetErased')
  }
}

export function refreshOf(traceId: string): Parcel {
  return { traceId, spans: [], logs: [], isRefresh: true }
}
