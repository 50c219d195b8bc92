import { sizeOfBatch } from '../../otlp/size.ts'
import type { Span } from '../../otlp/types.ts'
import type { SpanRef } from '../index.ts'

const FIRST_PORTION = 32
const LARGEST_PORTION = 256
const PORTION_BYTES = 16 * 1024 * 1024

/** Reads spans a few at a time: fewer where the last ones were large, since one can hold a million tokens. */
export async function* inPortions(
  refs: readonly SpanRef[],
  read: (refs: readonly SpanRef[]) => Promise<Span[]>,
): AsyncGenerator<Span[]> {
  for (let at = 0, count = FIRST_PORTION; at < refs.length; ) {
    const spans = await read(refs.slice(at, at + count))
    at += count
    const fitting = Math.ceil((count * PORTION_BYTES) / Math.max(1, sizeOfBatch({ spans, logs: [] })))
    count = Math.min(fitting, LARGEST_PORTION)
    yield spans
  }
}
