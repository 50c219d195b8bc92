import { finished, type Readable } from 'node:stream'
import { MEGABYTE } from '../../support/bytes.ts'
import { messageOf } from '../../support/errors.ts'
import type { Lease } from './budget.ts'
import { type Compression, decompressed, OutputTooLarge } from './compression.ts'
import { Refusal } from './refusal.ts'
import type { ReceiverSettings } from './settings.ts'

/** What a chunk costs beside its bytes, so that a body sent a byte at a time is counted at its true size. */
const CHUNK_OVERHEAD_BYTES = 256

/** Brings one request into memory, within its size limit, its time limit and the shared budget. */
export class BodyReader {
  constructor(
    private readonly settings: ReceiverSettings,
    private readonly lease: Lease,
  ) {}

  /** Leaves the stream open on failure, so that the refusal can still be sent. */
  read(source: Readable, framingBytes = 0): Promise<Buffer> {
    return this.collect(
      source,
      framingBytes,
      () => new Refusal('timeout', 'the client left before it had sent the request'),
    )
  }

  async decompress(compressed: Buffer, compression: Compression): Promise<Buffer> {
    const output = decompressed(compressed, compression, this.settings.max_request_mb * MEGABYTE)
    const explain = (error: Error): Refusal =>
      error instanceof OutputTooLarge
        ? tooLarge(this.settings)
        : new Refusal('invalid', `the body is not valid ${compression}: ${messageOf(error)}`)
    try {
      return await this.collect(output, 0, explain)
    } finally {
      output.destroy()
    }
  }

  private async collect(source: Readable, framingBytes: number, explain: (error: Error) => Refusal): Promise<Buffer> {
    const chunks: Buffer[] = []
    let size = -framingBytes
    let stop = (): void => {}
    const ended = new Promise<void>((resolve, reject) => {
      const onData = (chunk: Buffer): void => {
        size += chunk.length
        if (exceedsSizeLimit(size, this.settings)) {
          reject(tooLarge(this.settings))
          return
        }
        chunks.push(chunk)
        if (this.lease.take(chunk.length + CHUNK_OVERHEAD_BYTES)) return
        source.pause()
        waiting = this.lease.waitForRoom().then(() => void source.resume(), reject)
      }
      let waiting = Promise.resolve()
      const timer = setTimeout(() => reject(tooSlow(this.settings)), this.settings.read_timeout_seconds * 1000)
      const stopWatching = finished(source, { writable: false }, (error) => {
        if (error) reject(explain(error))
        else waiting.then(resolve)
      })
      stop = () => {
        clearTimeout(timer)
        stopWatching()
        source.off('data', onData).on('error', () => {})
      }
      source.on('data', onData).resume()
    })
    await ended.finally(() => stop())
    // Emptied, since the stream's listener keeps the list for as long as the request lasts.
    return Buffer.concat(chunks.splice(0))
  }
}

export function exceedsSizeLimit(bytes: number, settings: ReceiverSettings): boolean {
  return bytes > settings.max_request_mb * MEGABYTE
}

export function tooLarge({ max_request_mb: limit }: ReceiverSettings): Refusal {
  return new Refusal(
    'too_large',
    `the request is larger than ${limit} MiB: send smaller batches, or raise receiver.max_request_mb`,
  )
}

function tooSlow({ read_timeout_seconds: limit }: ReceiverSettings): Refusal {
  return new Refusal('timeout', `the request took more than ${limit} s to arrive (receiver.read_timeout_seconds)`)
}
