import type { InjectionKind } from './kinds.ts'

/** One sign of an attack, at a place in a revealed text. */
export interface Signal {
  readonly name: string
  readonly kind: InjectionKind
  readonly points: number
  readonly start: number
  readonly end: number
  readonly needsRole?: boolean
  /** For an order found by its grammar: what, besides being one, earned its points. */
  readonly traits?: readonly string[]
}
