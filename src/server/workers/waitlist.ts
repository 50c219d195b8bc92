import { flatMap } from '../../support/arrays.ts'
import { getOrCreate } from '../../support/maps.ts'
import type { Parcel } from './protocol.ts'

/**
 * The stored parcels of traces that are not in memory, while the checks are behind. A run cannot leave memory before
 * it is checked, so taking them all in would overrun its bound. Here their spans gather, and are then checked at once.
 */
export class Waitlist<Item extends Parcel> {
  /** By trace, the longest waiting first. */
  private readonly traces = new Map<string, Item[]>()

  get isEmpty(): boolean {
    return this.traces.size === 0
  }

  remove(traceId: string): Item[] {
    const parcels = this.traces.get(traceId) ?? []
    this.traces.delete(traceId)
    return parcels
  }

  /** Takes in `parcels`, and gives those of the traces that need not wait, and of up to `room` others. */
  admit(parcels: readonly Item[], room: number, mustWait: (parcel: Item) => boolean): Item[] {
    for (const parcel of parcels) getOrCreate(this.traces, parcel.traceId, () => []).push(parcel)
    const exempt = flatMap(parcels, (parcel) => (mustWait(parcel) ? [] : this.remove(parcel.traceId)))
    return exempt.concat(flatMap(room > 0 ? this.chosen(room) : [], (traceId) => this.remove(traceId)))
  }

  /** Half of the room is for those that have grown most, since a loop keeps sending. */
  private chosen(room: number): string[] {
    const waiting = [...this.traces]
    const others = waiting.splice(Math.ceil(room / 2)).sort(([, a], [, b]) => b.length - a.length)
    return waiting
      .concat(others)
      .slice(0, room)
      .map(([traceId]) => traceId)
  }
}
