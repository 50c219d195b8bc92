import type { InjectionKind } from './kinds.ts'

/** The name of the signal for an order that was found by its grammar. */
export const ORDER = 'order in data'

/** One sign of an attack, at a place in a revealed text. */
export interface Signal {
  readonly name: string
  readonly kind: InjectionKind
  readonly points: number
  readonly start: number
  readonly end: number
  readonly needsRole?: boolean
  /** The name of a signal without which, close by, this one does not count. */
  readonly beside?: string
  /** For an order found by its grammar: what, besides being one, earned its points. */
  readonly traits?: readonly string[]
}
