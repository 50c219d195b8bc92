import { Readable } from 'node:stream'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { createUnzip } from 'node:zlib'
import { Decompress } from 'fzstd'
import protobuf from 'protobufjs'
import { uncompress } from 'snappyjs'
import { KILOBYTE } from '../../support/bytes.ts'
import { Refusal } from './refusal.ts'

export type Compression = 'gzip' | 'zstd' | 'snappy'

/** The data says that it needs more memory than a request may have. */
export class OutputTooLarge extends Error {}

const NAMES = new Map<string, Compression>([
  ['gzip', 'gzip'],
  ['x-gzip', 'gzip'],
  ['deflate', 'gzip'],
  ['zlib', 'gzip'],
  ['zstd', 'zstd'],
  ['snappy', 'snappy'],
  ['x-snappy-framed', 'snappy'],
])
const GZIP_CHUNK_BYTES = 128 * KILOBYTE

/** What a Content-Encoding or grpc-encoding names. Undefined for none. */
export function compressionOf(encoding: string | undefined): Compression | undefined {
  const name = encoding?.trim().toLowerCase() || 'identity'
  if (name === 'identity' || name === 'none') return undefined
  const compression = NAMES.get(name)
  if (compression) return compression
  throw new Refusal('unsupported', 'this compression is not supported: use gzip, zstd, snappy or none')
}

/** In pieces, so that the reader can stop a bomb early. No piece, and no buffer, is larger than `maxBytes`. */
export function decompressed(data: Buffer, compression: Compression, maxBytes: number): Readable {
  if (compression === 'gzip') return createUnzip({ chunkSize: GZIP_CHUNK_BYTES }).end(data)
  const pieces = compression === 'zstd' ? fromZstd(data, maxBytes) : fromSnappy(data, maxBytes)
  return Readable.from(takingTurns(pieces), { objectMode: false })
}

const TURN_MS = 10

/** Both decoders run on this thread, so other requests are let in between pieces. */
async function* takingTurns(pieces: Iterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let turnEndsAt = performance.now() + TURN_MS
  for (const piece of pieces) {
    yield piece
    if (performance.now() < turnEndsAt) continue
    await nextTurn()
    turnEndsAt = performance.now() + TURN_MS
  }
}

const ZSTD_MAGIC = 0xfd2fb528
const ZSTD_SKIPPABLE_MAGIC = 0x184d2a5
/** Every encoder may use a window of this size, however small its input. */
const ZSTD_USUAL_WINDOW = 8192 * KILOBYTE
const ZSTD_RUN_BLOCK = 1

/**
 * The decoder allocates whatever window a frame asks for, and decodes all that it is given at once. So the frames
 * (RFC 8878) are walked here, and handed over a block at a time.
 */
function* fromZstd(data: Buffer, maxBytes: number): Generator<Uint8Array> {
  for (let at = 0; at < data.length; ) {
    const magic = data.readUInt32LE(at)
    if (magic >>> 4 === ZSTD_SKIPPABLE_MAGIC) {
      at += 8 + data.readUInt32LE(at + 4)
      continue
    }
    if (magic !== ZSTD_MAGIC) throw new Error('it has no frame header')
    const { length, window, hasChecksum } = zstdHeader(data.subarray(at))
    if (window > Math.max(maxBytes, ZSTD_USUAL_WINDOW)) throw new OutputTooLarge()
    const pieces: Uint8Array[] = []
    const decoder = new Decompress((piece) => pieces.push(piece))
    for (let end = at + length, isLast = false; !isLast; at = end) {
      const block = data.readUIntLE(end, 3)
      isLast = (block & 1) === 1
      end += 3 + (((block >> 1) & 3) === ZSTD_RUN_BLOCK ? 1 : block >> 3) + (isLast && hasChecksum ? 4 : 0)
      if (end > data.length) throw new Error('it is cut off')
      decoder.push(data.subarray(at, end), isLast)
      yield Buffer.concat(pieces.splice(0))
    }
  }
}

function zstdHeader(frame: Buffer): { length: number; window: number; hasChecksum: boolean } {
  const flags = frame.readUInt8(4)
  const isOneSegment = (flags & 0x20) !== 0
  const sizeAt = (isOneSegment ? 5 : 6) + ((1 << (flags & 3)) >> 1)
  const sizeBytes = flags >> 6 ? 1 << (flags >> 6) : Number(isOneSegment)
  const descriptor = frame.readUInt8(5)
  const window = isOneSegment
    ? frame.readUIntLE(sizeAt, Math.min(6, sizeBytes))
    : 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8)
  return { length: sizeAt + sizeBytes, window, hasChecksum: (flags & 4) !== 0 }
}

const SNAPPY_STREAM_START = Buffer.from('\xff\x06\x00\x00sNaPpY', 'latin1')
const SNAPPY_CHUNK = { compressed: 0, plain: 1, firstSkippable: 0x80 }

/** The Collector sends one block over HTTP, and the framed format over gRPC. Its older versions frame both. */
function* fromSnappy(data: Buffer, maxBytes: number): Generator<Uint8Array> {
  const fromBlock = (block: Buffer): Buffer => {
    if (protobuf.Reader.create(block).uint32() > maxBytes) throw new OutputTooLarge()
    return uncompress(block)
  }
  if (!data.subarray(0, SNAPPY_STREAM_START.length).equals(SNAPPY_STREAM_START)) return yield fromBlock(data)
  for (let at = 0; at < data.length; ) {
    const type = data.readUInt8(at)
    const end = at + 4 + data.readUIntLE(at + 1, 3)
    if (end > data.length) throw new Error('it is cut off')
    const afterChecksum = data.subarray(at + 8, end)
    if (type === SNAPPY_CHUNK.compressed) yield fromBlock(afterChecksum)
    else if (type === SNAPPY_CHUNK.plain) yield afterChecksum
    else if (type < SNAPPY_CHUNK.firstSkippable) throw new Error('it has a chunk of an unknown type')
    at = end
  }
}
