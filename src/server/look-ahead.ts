import type { StoredIds } from '../store/index.ts'
import { SerialTask } from '../support/serial-task.ts'

/** For each trace that was looked up, what storage has of it, if anything. */
export type LookedUp = ReadonlyMap<string, StoredIds | undefined>

/**
 * Holds back the parcels of traces that are not in memory while storage is asked about them, so that the runs which are
 * in memory do not wait for the answer.
 */
export class LookAhead<Parcel extends { readonly traceId: string }> {
  private waiting: Parcel[] = []
  /** The traces of the query under way whose answers will still hold. */
  private asking = new Set<string>()
  private readonly answers = new Map<string, StoredIds | undefined>()
  private readonly failed = new Set<string>()
  private readonly task = new SerialTask(
    () => this.ask(),
    () => {},
  )

  constructor(
    private readonly lookUp: (traceIds: readonly string[]) => Promise<ReadonlyMap<string, StoredIds>>,
    private readonly onAnswered: () => void,
  ) {}

  /**
   * Takes parcels in, and gives those that are due, in order. One that may not wait makes all of its trace due. Such a
   * trace comes with no answer, and nor does one whose query failed.
   */
  exchange(parcels: readonly Parcel[], mayWait: (parcel: Parcel) => boolean): { due: Parcel[]; lookedUp: LookedUp } {
    const all = this.waiting.concat(parcels)
    const urgent = new Set(this.failed)
    for (const parcel of all) if (!mayWait(parcel)) urgent.add(parcel.traceId)
    for (const traceId of urgent) this.forget(traceId)
    const lookedUp = new Map(this.answers)
    this.answers.clear()
    const isDue = ({ traceId }: Parcel): boolean => urgent.has(traceId) || lookedUp.has(traceId)
    this.waiting = all.filter((parcel) => !isDue(parcel))
    if (this.waiting.length > 0) this.task.request()
    return { due: all.filter(isDue), lookedUp }
  }

  /** For a trace that has gone to another worker. */
  release(traceId: string): void {
    this.waiting = this.waiting.filter((parcel) => parcel.traceId !== traceId)
    this.forget(traceId)
  }

  private forget(traceId: string): void {
    this.asking.delete(traceId)
    this.answers.delete(traceId)
    this.failed.delete(traceId)
  }

  private async ask(): Promise<void> {
    const isOpen = (traceId: string): boolean => !this.answers.has(traceId) && !this.failed.has(traceId)
    this.asking = new Set(this.waiting.map(({ traceId }) => traceId).filter(isOpen))
    if (this.asking.size === 0) return
    // Whoever takes the parcels asks again, and knows what to do about a failure.
    const stored = await this.lookUp([...this.asking]).catch(() => undefined)
    for (const traceId of this.asking)
      if (stored) this.answers.set(traceId, stored.get(traceId))
      else this.failed.add(traceId)
    this.onAnswered()
  }
}
