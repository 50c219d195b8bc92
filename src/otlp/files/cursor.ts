import { KILOBYTE } from '../../support/bytes.ts'
import { NEWLINE } from '../json/syntax.ts'

export const CHUNK_BYTES = 256 * KILOBYTE

/** A window that moves over a stream of bytes, and knows where it is. */
export class Cursor {
  /** What has been read and not yet consumed. */
  bytes: Buffer = Buffer.alloc(0)
  offset = 0
  private readonly chunks: AsyncIterator<Buffer>

  constructor(
    source: AsyncIterable<Buffer>,
    public line = 1,
  ) {
    this.chunks = source[Symbol.asyncIterator]()
  }

  /** Reads until the window holds `length` bytes. False where the stream ends first. */
  async fill(length: number): Promise<boolean> {
    const parts = [this.bytes]
    let total = this.bytes.length
    while (total < length) {
      const { done, value } = await this.chunks.next()
      if (done) break
      parts.push(value)
      total += value.length
    }
    if (parts.length > 1) this.bytes = Buffer.concat(parts)
    return total >= length
  }

  consume(length: number): Buffer {
    const taken = this.bytes.subarray(0, length)
    this.bytes = this.bytes.subarray(length)
    this.offset += taken.length
    for (let at = taken.indexOf(NEWLINE); at >= 0; at = taken.indexOf(NEWLINE, at + 1)) this.line++
    return taken
  }

  /** Everything that is left, to be read through another layer. */
  async *rest(): AsyncGenerator<Buffer> {
    yield this.bytes
    for (let next = await this.chunks.next(); !next.done; next = await this.chunks.next()) yield next.value
  }
}
