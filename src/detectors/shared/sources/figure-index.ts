import { type Figure, sizeOf } from '../../../text/figures/figures.ts'

export interface Mention<Where> {
  readonly figure: Figure
  readonly where: Where
}

/** Neighbouring buckets differ by about a quarter of a percent. */
const BUCKETS_PER_DECADE = 1000
/** Only a bucket's latest mentions are kept, so that a look-up costs no more in a long run. */
const MAX_MENTIONS = 50

/** Finds figures by their leading digits, so that 3.8 million, 3,800 and 0.038 are found together. */
export class FigureIndex<Where> {
  readonly #buckets = new Map<number, Mention<Where>[]>()
  /** However old a figure is, it can still be quoted exactly. */
  readonly #exact = new Map<number, Mention<Where>>()

  add(figure: Figure, where: Where): void {
    this.#add(figure, where)
    // The unlikelier reading is kept as a label, which only an exact quotation matches.
    if (figure.otherReading) this.#add({ ...figure, ...figure.otherReading, role: 'label' }, where)
  }

  #add(figure: Figure, where: Where): void {
    const { amount } = figure
    if (Number.isNaN(amount)) return
    const mention = { figure, where }
    this.#exact.set(sizeOf(figure), mention)
    if (amount === 0) return
    const key = wrapped(bucketOf(amount))
    const bucket = this.#buckets.get(key)
    if (!bucket) this.#buckets.set(key, [mention])
    else if (bucket.push(mention) > MAX_MENTIONS) bucket.shift()
  }

  /** At least those within `margin` (a share) of `value` times some power of ten. */
  near(value: number, margin: number): Mention<Where>[] {
    const exact = this.#exact.get(value)
    const found = new Set(exact ? [exact] : [])
    if (value > 0 && Number.isFinite(value)) {
      const last = bucketOf(value * (1 + margin)) + 1
      const first = Math.max(bucketOf(value * Math.max(0, 1 - margin)) - 1, last - BUCKETS_PER_DECADE)
      for (let key = first; key <= last; key++)
        for (const each of this.#buckets.get(wrapped(key)) ?? []) found.add(each)
    }
    return [...found]
  }
}

function bucketOf(value: number): number {
  return Math.round(Math.log10(value) * BUCKETS_PER_DECADE)
}

function wrapped(bucket: number): number {
  return ((bucket % BUCKETS_PER_DECADE) + BUCKETS_PER_DECADE) % BUCKETS_PER_DECADE
}
