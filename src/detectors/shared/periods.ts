/** How sure a repeat is when it is first seen, by the way in which it was found. */
export const STARTING_CONFIDENCE = { structure: 0.96, hash: 0.8, meaning: 0.7, clusters: 0.75 }

/** The end of a sequence repeats with this period, over its last `length` items. */
export interface Period {
  readonly period: number
  readonly length: number
}

/** A round in which one item comes more often than this is found through its other items' places, or not at all. */
const REMEMBERED_PLACES = 16

/** Finds repeats of any period at the end of a growing sequence, in constant time for each item. */
export class Periods {
  private readonly places = new Map<string, number[]>()
  /** For each period, how many items in a row have equalled the one that far before. */
  private matched: Map<number, number> | undefined
  private size = 0

  /** Adds an item, and gives the periods with which it repeats, shortest first. Undefined equals nothing. */
  push(item: string | undefined): Period[] {
    const place = this.size++
    const earlier = item === undefined ? undefined : this.places.get(item)
    if (item !== undefined) this.places.set(item, [place].concat(earlier?.slice(0, REMEMBERED_PLACES - 1) ?? []))
    if (!earlier) {
      this.matched = undefined
      return []
    }
    const periods = earlier.map((other) => place - other)
    this.matched = new Map(periods.map((period) => [period, (this.matched?.get(period) ?? 0) + 1]))
    return [...this.matched].map(([period, matches]) => ({ period, length: matches + period }))
  }
}

/** The period that has come round `rounds` times and goes furthest back. A, A, A, A has period 1, never 2. */
export function cycleOf(periods: readonly Period[], rounds: number): Period | undefined {
  let longest: Period | undefined
  for (const found of periods) {
    if (found.length >= found.period * rounds && found.length > (longest?.length ?? 0)) longest = found
  }
  return longest
}
