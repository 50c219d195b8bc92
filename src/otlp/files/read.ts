import { createReadStream } from 'node:fs'
import { readdir, realpath, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { EncodingError } from '../../support/decode-text.ts'
import { codeOf, fileFaultOf, UserError } from '../../support/errors.ts'
import type { Batch } from '../types.ts'
import { CHUNK_BYTES } from './cursor.ts'
import { FileError, FORMATS, NotTracesError, UnsupportedError } from './errors.ts'
import { type OnProblem, readStream } from './read-stream.ts'

export interface ReadOptions {
  /**
   * Something was left out, and the rest is read. The message names the file and the place.
   * `isLoss` is false where it holds no spans or logs, as with metrics or a folder's README.
   */
  onProblem(message: string, isLoss: boolean): void
  /** The bytes read from `path` so far, as they are on disk. */
  onProgress?(bytesRead: number): void
  /** A damaged line costs only itself, and other damage only the rest of its file. Each is a loss for `onProblem`. */
  readonly keepsGoing?: boolean
}

function describe(path: string, message: string, place?: string): string {
  return `${path === '-' ? 'standard input' : path}${place ? `, ${place}` : ''}: ${message}`
}

function toUserError(path: string, error: unknown): unknown {
  if (error instanceof FileError) return new UserError(describe(path, error.message, error.place))
  return codeOf(error) || error instanceof EncodingError ? new UserError(describe(path, fileFaultOf(error))) : error
}

/** In order of name, without hidden files. `visited` keeps a link from leading round in a circle. */
async function* filesIn(folder: string, visited = new Set<string>()): AsyncGenerator<string> {
  let path = folder
  try {
    const real = await realpath(folder)
    if (visited.has(real)) return
    visited.add(real)
    for (const name of (await readdir(folder)).sort()) {
      if (name.startsWith('.')) continue
      path = join(folder, name)
      const entry = await stat(path)
      if (entry.isDirectory()) yield* filesIn(path, visited)
      else if (entry.isFile()) yield path
    }
  } catch (error) {
    throw toUserError(path, error)
  }
}

async function* readFile(path: string, options: ReadOptions, onBytes: (count: number) => void): AsyncGenerator<Batch> {
  const stream = path === '-' ? process.stdin : createReadStream(path, { highWaterMark: CHUNK_BYTES })
  async function* counted(): AsyncGenerator<Buffer> {
    for await (const chunk of stream) {
      onBytes(chunk.length)
      yield chunk
    }
  }
  try {
    const onProblem: OnProblem = (message, place, isLoss) => options.onProblem(describe(path, message, place), isLoss)
    yield* readStream(counted(), onProblem, undefined, options.keepsGoing)
  } catch (error) {
    const fault = error instanceof NotTracesError ? undefined : toUserError(path, error)
    if (!(options.keepsGoing && fault instanceof UserError)) throw error
    options.onProblem(`${fault.message}. The rest of the file was not read`, true)
  } finally {
    stream.destroy()
  }
}

async function* readFolder(
  folder: string,
  options: ReadOptions,
  onBytes: (count: number) => void,
): AsyncGenerator<Batch> {
  let filesRead = 0
  for await (const path of filesIn(folder)) {
    try {
      yield* readFile(path, options, onBytes)
      filesRead++
    } catch (error) {
      if (!(error instanceof NotTracesError)) throw toUserError(path, error)
      options.onProblem(describe(path, `skipped: ${error.message}`), error instanceof UnsupportedError)
    }
  }
  if (filesRead === 0) throw new FileError(`this folder holds no trace files. Expected ${FORMATS}`)
}

/** The spans and log records of a file, a folder or standard input (`-`). Throws `UserError` on what is unreadable. */
export async function* readBatches(path: string, options: ReadOptions): AsyncGenerator<Batch> {
  let bytesRead = 0
  const onBytes = (count: number): void => {
    bytesRead += count
    options.onProgress?.(bytesRead)
  }
  try {
    const isFolder = path !== '-' && (await stat(path)).isDirectory()
    yield* isFolder ? readFolder(path, options, onBytes) : readFile(path, options, onBytes)
  } catch (error) {
    throw toUserError(path, error)
  }
}
