import { digest } from '../../support/hash.ts'
import { getOrCreate } from '../../support/maps.ts'
import type { Receipt } from '../../support/receipts.ts'
import type { InsertId, Parcel, Ticket } from './protocol.ts'

/** The insert of an export whose checks do not wait for it. */
export interface Insert {
  readonly id: InsertId
  /** Resolves when it has ended, either way. */
  readonly ended: Promise<void>
  /** Undefined while it is in flight. */
  isStored?: boolean
}

/** A parcel that is not done yet. The main thread keeps it, so that no fault of a worker can lose it. */
export interface Errand {
  readonly parcel: Parcel
  /** Of the export that it is from. */
  readonly receipt?: Receipt
  readonly insert?: Insert
  /** That of its first record. */
  readonly service?: string
  /** How many erasures had been seen when it was made. */
  readonly erasures: number
  /** Whether the outputs have had its spans. */
  hasArrived?: boolean
  /** When its worker is done with it. */
  onTaken?(): void
  /** When what followed from it is stored. */
  release?(): void
}

/** A trace that a worker has, or is being given. */
export interface Holding {
  worker: number
  readonly errands: Map<Ticket, Errand>
  conversationId?: string
  spans: number
  /** Whether this worker has reported on it, and not let it go since. */
  isInMemory: boolean
}

/** The worker to which a trace goes first, or which owns a conversation. */
export function workerFor(id: string, workers: number): number {
  return workers === 1 ? 0 : Number.parseInt(digest(id).slice(0, 8), 16) % workers
}

/** Which worker holds each trace, and the work on it that is not done. A trace has one holder at a time. */
export class Holdings {
  private readonly ofTraces = new Map<string, Holding>()
  private readonly errands = new Map<Ticket, Errand>()
  private lastTicket = 0
  /** For each worker, its traces that have errands. */
  private readonly busy: Set<string>[]

  constructor(private readonly workers: number) {
    this.busy = Array.from({ length: workers }, () => new Set())
  }

  get hasErrands(): boolean {
    return this.errands.size > 0
  }

  /** How many of its traces have errands. */
  backlogOf(worker: number): number {
    return this.busy[worker]?.size ?? 0
  }

  get(traceId: string): Holding | undefined {
    return this.ofTraces.get(traceId)
  }

  workerOf(traceId: string): number {
    return this.ofTraces.get(traceId)?.worker ?? workerFor(traceId, this.workers)
  }

  /** A trace that nobody holds goes to `worker`, by default the one that its id chooses. */
  open(traceId: string, worker?: number): Holding {
    return getOrCreate(this.ofTraces, traceId, () => ({
      worker: worker ?? workerFor(traceId, this.workers),
      errands: new Map(),
      spans: 0,
      isInMemory: false,
    }))
  }

  issue(errand: Errand): Ticket {
    const ticket = ++this.lastTicket
    this.errands.set(ticket, errand)
    const { errands, worker } = this.open(errand.parcel.traceId)
    errands.set(ticket, errand)
    this.busy[worker]?.add(errand.parcel.traceId)
    return ticket
  }

  ticketsOf(insert: Insert): Ticket[] {
    return [...this.errands].flatMap(([ticket, errand]) => (errand.insert === insert ? ticket : []))
  }

  errandOf(ticket: Ticket): Errand | undefined {
    return this.errands.get(ticket)
  }

  /** Ends the tickets that still count, and gives their errands. */
  redeem(tickets: Iterable<Ticket>): Errand[] {
    return [...tickets].flatMap((ticket) => {
      const errand = this.errands.get(ticket)
      if (!errand) return []
      this.errands.delete(ticket)
      const holding = this.ofTraces.get(errand.parcel.traceId)
      holding?.errands.delete(ticket)
      if (holding?.errands.size === 0) this.busy[holding.worker]?.delete(errand.parcel.traceId)
      return errand
    })
  }

  /** Gives the errands that must now be sent to `worker`. */
  move(traceId: string, worker: number): Errand[] {
    const holding = this.open(traceId, worker)
    const errands = this.redeem(holding.errands.keys())
    holding.worker = worker
    holding.isInMemory = false
    return errands
  }

  /** The worker no longer has the trace. It stays the holder while a parcel for it is on its way there. */
  leave(traceId: string, worker: number): void {
    const holding = this.ofTraces.get(traceId)
    if (holding?.worker !== worker) return
    holding.isInMemory = false
    if (holding.errands.size === 0) this.ofTraces.delete(traceId)
  }

  /** Takes a trace from its worker for good, and gives its errands. */
  close(traceId: string): Errand[] {
    const errands = this.redeem(this.ofTraces.get(traceId)?.errands.keys() ?? [])
    this.ofTraces.delete(traceId)
    return errands
  }

  heldBy(worker: number): string[] {
    return [...this.ofTraces].flatMap(([traceId, holding]) => (holding.worker === worker ? traceId : []))
  }
}
