import type { Operation } from '../../../dialects/operation.ts'

/** A thing that can repeat: a step of one agent, or a whole invocation. */
export interface Marker {
  /** Its place among its like, from 0. */
  readonly position: number
  readonly first: Operation
  /** The span with which all of it was known. */
  readonly at: Operation
  /** The first span of each of its steps. */
  readonly spanIds: readonly string[]
  /** The spans whose usage is its cost. */
  readonly billed: readonly Operation[]
  /** Where it stands, to follow "since". */
  readonly label: string
  /** The position of the last one, up to this, that changed or learned something; -1 for none. */
  readonly lastNews: number
}
