// An agent's span comes last, and changes the summary of every call in its run. As they are, a long run's calls would be
// in memory three times over while they cross to the main thread, and would hold that thread up.
import { deserialize, serialize } from 'node:v8'
import { deflateRawSync, inflateRawSync } from 'node:zlib'
import type { CallSummary } from '../findings/call-summary.ts'
import { flatMap, inChunks } from '../support/arrays.ts'

/** A call, or a full pack of them. Fewer are not worth compressing. */
export type PackedCall = CallSummary | Uint8Array

const CALLS_IN_A_PACK = 1000

export function packCalls(calls: readonly CallSummary[]): PackedCall[] {
  return flatMap(inChunks(calls, CALLS_IN_A_PACK), (some): PackedCall[] =>
    some.length < CALLS_IN_A_PACK ? some : [deflateRawSync(serialize(some), { level: 1 })],
  )
}

/** In their order, and one pack at a time. */
export function* unpackCalls(packed: Iterable<PackedCall>): Generator<CallSummary> {
  for (const item of packed)
    if (item instanceof Uint8Array) yield* deserialize(inflateRawSync(item)) as CallSummary[]
    else yield item
}
