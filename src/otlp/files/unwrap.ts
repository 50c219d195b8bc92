// Takes off what lies between a file's bytes and its content: gzip and UTF-16.
import { Readable } from 'node:stream'
import { createGunzip } from 'node:zlib'
import { charsetOf, textDecoderFor } from '../../support/decode-text.ts'
import { codeOf, messageOf } from '../../support/errors.ts'
import { CHUNK_BYTES, Cursor } from './cursor.ts'
import { FileError, UnsupportedError } from './errors.ts'

const MAGIC_BYTES = 8
/** A `.gz` that a download compressed once more is common. Deeper than that is not. */
const MOST_LAYERS = 4

/** By their first bytes, in hex. */
const UNSUPPORTED: [RegExp, string][] = [
  [/^504b0304/, 'a zip archive: unpack it first'],
  [/^28b52ffd/, 'compressed with zstd: pipe it through `zstd -dc`'],
  [/^0.{7}28b52ffd/, "written with the file exporter's zstd compression: turn that off"],
  [/^fd377a58/, 'compressed with xz: pipe it through `xz -dc`'],
  [/^50415231/, 'Parquet: export it as JSON'],
  [/^425a68/, 'compressed with bzip2: pipe it through `bzip2 -dc`'],
  [/^(?:fffe0000|0000feff00)/, 'UTF-32: save it as UTF-8'],
]
const GZIP = /^1f8b/

export interface Unwrapped {
  cursor: Cursor
  /** Whether the gzip stream stopped short. Known once the cursor has reached the end. */
  isCutOff: boolean
}

async function* gunzip(source: AsyncIterable<Buffer>, onCutOff: () => void): AsyncGenerator<Buffer> {
  const inflater = createGunzip({ chunkSize: CHUNK_BYTES })
  const input = Readable.from(source, { highWaterMark: 1 }).on('error', (error) => inflater.destroy(error))
  input.pipe(inflater)
  try {
    yield* inflater
  } catch (error) {
    if (codeOf(error) !== 'Z_BUF_ERROR') {
      throw codeOf(error)?.startsWith('Z_') ? new FileError(`damaged gzip: ${messageOf(error)}`) : error
    }
    // The iterator stops at the error, with output still buffered.
    for (let chunk = inflater.read(); chunk !== null; chunk = inflater.read()) yield chunk
    onCutOff()
  } finally {
    input.destroy()
  }
}

/** Not flushed at the end: a file that stops inside a character is reported as cut off. */
async function* toUtf8(cursor: Cursor): AsyncGenerator<Buffer> {
  const decode = textDecoderFor(cursor.bytes)
  for await (const chunk of cursor.rest()) yield Buffer.from(decode(chunk, false))
}

export async function unwrap(source: AsyncIterable<Buffer>): Promise<Unwrapped> {
  const content: Unwrapped = { cursor: new Cursor(source), isCutOff: false }
  const markCutOff = (): void => {
    content.isCutOff = true
  }
  for (let layer = 0; layer < MOST_LAYERS; layer++) {
    const { cursor } = content
    await cursor.fill(MAGIC_BYTES)
    const magic = cursor.bytes.toString('hex', 0, MAGIC_BYTES)
    const unsupported = UNSUPPORTED.find(([pattern]) => pattern.test(magic))
    if (unsupported) throw new UnsupportedError(`it is ${unsupported[1]}`)
    if (GZIP.test(magic)) content.cursor = new Cursor(gunzip(cursor.rest(), markCutOff))
    else if (charsetOf(cursor.bytes) !== 'utf-8') content.cursor = new Cursor(toUtf8(cursor))
    else break
  }
  return content
}
