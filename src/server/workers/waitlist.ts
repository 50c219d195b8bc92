import { flatMap } from '../../support/arrays.ts'
import { getOrCreate } from '../../support/maps.ts'
import type { Errand } from './holdings.ts'

/**
 * The errands for traces that a worker does not have, while its checks are behind. A run cannot leave memory before it
 * is checked, so sending them all would overrun the bound on histories. Here a trace's spans gather instead.
 */
export class Waitlist {
  /** By trace, the longest waiting first. */
  private readonly traces = new Map<string, Errand[]>()

  get isEmpty(): boolean {
    return this.traces.size === 0
  }

  add(errand: Errand): void {
    getOrCreate(this.traces, errand.parcel.traceId, () => []).push(errand)
  }

  takeTrace(traceId: string): Errand[] {
    const errands = this.traces.get(traceId) ?? []
    this.traces.delete(traceId)
    return errands
  }

  /**
   * The errands of so many traces. Half are those that have waited longest, with the services taking turns, so that one
   * that floods holds up no other. The rest have grown most, since a loop keeps sending.
   */
  take(count: number): Errand[] {
    const counts = new Map<string, number>()
    const waiting = [...this.traces].map(([traceId, errands]) => {
      const service = errands[0]?.service ?? ''
      const turn = counts.get(service) ?? 0
      counts.set(service, turn + 1)
      return { traceId, turn, growth: errands.length }
    })
    const oldest = waiting.sort((a, b) => a.turn - b.turn)
    const others = oldest.splice(Math.ceil(count / 2)).sort((a, b) => b.growth - a.growth)
    return flatMap(oldest.concat(others).slice(0, count), ({ traceId }) => this.takeTrace(traceId))
  }
}
