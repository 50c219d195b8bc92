import type { Operation } from '../dialects/operation.ts'

export interface Position {
  /** The span's end, unless that would put it before what it must follow. */
  readonly orderNs: bigint
  /** Orders calls that the clock cannot tell apart, by the length of the history that each was sent. */
  readonly turn: number
}

/** A span with its place: whose history it belongs to, and where in that history. */
export interface Entry extends Position {
  readonly operation: Operation
  /** Names the agent's history. */
  readonly lane: string
}

export function isSamePosition(a: Position, b: Position): boolean {
  return a.orderNs === b.orderNs && a.turn === b.turn
}

function compareValues<T extends bigint | string | number>(a: T, b: T): number {
  if (a === b) return 0
  return a < b ? -1 : 1
}

/** By end, which is the order in which exporters send spans; of two that end together, the inner one first. */
export function compareOperations(a: Operation, b: Operation): number {
  return (
    compareValues(a.endNs, b.endNs) ||
    compareValues(b.startNs, a.startNs) ||
    compareValues(a.traceId, b.traceId) ||
    compareValues(a.spanId, b.spanId)
  )
}

/** The one order of a history. It follows from the spans alone, so that the findings do too. */
export function compareEntries(a: Entry, b: Entry): number {
  return compareValues(a.orderNs, b.orderNs) || a.turn - b.turn || compareOperations(a.operation, b.operation)
}

/** Of the two, the one that started first, which is usually the outer one. */
export function outermost<T extends Operation>(a: T | undefined, b: T): T {
  if (!a) return b
  return (compareValues(a.startNs, b.startNs) || compareOperations(b, a)) < 0 ? a : b
}
