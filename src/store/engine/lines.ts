import { setImmediate } from 'node:timers/promises'

const NEWLINE = 0x0a
/** What the consumer can parse in a few milliseconds. */
const SLICE_BYTES = 1024 * 1024

/** Splits a result into lines, and lets the event loop turn between the slices of a large chunk. */
export async function* splitLines(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string[]> {
  let unfinished: Buffer[] = []
  for await (const chunk of chunks) {
    for (let start = 0; start < chunk.length; start += SLICE_BYTES) {
      if (start > 0) await setImmediate()
      const slice = Buffer.from(chunk.buffer, chunk.byteOffset + start, Math.min(SLICE_BYTES, chunk.length - start))
      const end = slice.lastIndexOf(NEWLINE)
      if (end >= 0) {
        yield Buffer.concat([...unfinished, slice.subarray(0, end)])
          .toString()
          .split('\n')
        unfinished = []
      }
      if (end + 1 < slice.length) unfinished.push(slice.subarray(end + 1))
    }
  }
  if (unfinished.length > 0) throw new Error('the result was cut short')
}
