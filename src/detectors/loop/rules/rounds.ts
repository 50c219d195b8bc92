import { cycleOf, Periods } from '../../shared/periods.ts'

export interface Cycle<Item> {
  /** From the start of the first round. The same list for as long as the cycle goes on. */
  readonly items: readonly Item[]
  readonly period: number
  readonly rounds: number
}

/** Follows a sequence, and says when its end has gone round. */
export class Rounds<Item> {
  private periods: Periods | undefined
  private items: Item[] = []
  private current: { items: Item[]; period: number } | undefined

  constructor(private readonly rounds: number) {}

  get last(): Item | undefined {
    return this.items.at(-1)
  }

  reset(): void {
    this.periods = undefined
    this.items.length = 0
    this.current = undefined
  }

  add(item: Item, signature: string | undefined): Cycle<Item> | undefined {
    this.items.push(item)
    this.periods ??= new Periods()
    const cycle = cycleOf(this.periods.push(signature), this.rounds)
    if (!cycle) {
      this.current = undefined
      return undefined
    }
    const { period, length } = cycle
    if (this.current?.period === period && this.current.items.length === length - 1) this.current.items.push(item)
    else this.current = { items: this.items.slice(-length), period }
    return { ...this.current, rounds: Math.floor(length / period) }
  }
}
