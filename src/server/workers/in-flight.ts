import type { Run } from '../../engine/run.ts'
import type { InsertId, SentParcel } from './protocol.ts'

export interface SettledParcel extends SentParcel {
  /** Its spans went into memory while their insert was in flight. */
  readonly wasEarly?: boolean
}

/**
 * The parcels that reach a worker before their insert has ended. Some are checked meanwhile, and their runs are held
 * back: they report nothing until the outcome is known.
 */
export class InFlight {
  private waiting: SentParcel[] = []
  /** By trace. */
  private readonly early = new Map<string, SentParcel>()
  /** The traces of `early`, and those whose outcome the current round is still dealing with. */
  private readonly heldBack = new Set<string>()
  private readonly outcomes = new Map<InsertId, boolean>()

  /** Whether memory holds spans that storage may lack. */
  get hasEarly(): boolean {
    return this.early.size > 0
  }

  holdsBack(run: Run): boolean {
    if (this.heldBack.size > 0) for (const traceId of run.traces.keys()) if (this.heldBack.has(traceId)) return true
    return false
  }

  add(parcels: readonly SentParcel[]): void {
    for (const parcel of parcels) this.waiting.push(parcel)
  }

  /** Comes after all the parcels of that insert. */
  settle(insert: InsertId, isStored: boolean): void {
    this.outcomes.set(insert, isStored)
  }

  /** For a trace that has gone to another worker. */
  release(traceId: string): void {
    this.waiting = this.waiting.filter((parcel) => parcel.traceId !== traceId)
    this.early.delete(traceId)
  }

  /** Gives each parcel once, when it is known whether its records are stored. */
  takeSettled(): { stored: SettledParcel[]; refused: SettledParcel[] } {
    const { waiting, early, outcomes } = this
    const [stored, refused]: [SettledParcel[], SettledParcel[]] = [[], []]
    const outcomeOf = ({ insert }: SentParcel): boolean | undefined => insert === undefined || outcomes.get(insert)
    for (const [traceId, parcel] of early) {
      const isStored = outcomeOf(parcel)
      if (isStored === undefined) continue
      early.delete(traceId)
      ;(isStored ? stored : refused).push({ ...parcel, wasEarly: true })
    }
    this.waiting = []
    for (const parcel of waiting) {
      const isStored = outcomeOf(parcel)
      if (isStored === undefined) this.waiting.push(parcel)
      else if (!isStored) refused.push(parcel)
      // A log record is joined to its span as storage has that, so the rest of a trace waits for its early spans.
      else if (early.has(parcel.traceId)) this.waiting.push({ ...parcel, insert: undefined })
      else stored.push(parcel)
    }
    outcomes.clear()
    return { stored, refused }
  }

  /** Ends the hold on the traces whose early parcels have been given by `takeSettled`. Gives those traces. */
  endHolds(): string[] {
    const settled = [...this.heldBack].filter((traceId) => !this.early.has(traceId))
    for (const traceId of settled) this.heldBack.delete(traceId)
    return settled
  }

  /** Picks parcels to check while their insert is in flight, one for a trace, and holds their runs back. */
  takeEarly(isFit: (parcel: SentParcel) => boolean): SentParcel[] {
    const picked: SentParcel[] = []
    this.waiting = this.waiting.filter((parcel) => {
      if (parcel.insert === undefined || this.heldBack.has(parcel.traceId) || !isFit(parcel)) return true
      this.early.set(parcel.traceId, parcel)
      this.heldBack.add(parcel.traceId)
      picked.push(parcel)
      return false
    })
    return picked
  }
}
