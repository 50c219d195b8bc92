import { readdir, readFile, stat } from 'node:fs/promises'
import { join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { gunzipSync } from 'node:zlib'
import { messageOf, UserError } from '../../support/errors.ts'
import { plural } from '../../support/text.ts'
import { decodeJson } from '../json/decode.ts'
import { parseExactJson } from '../json/parse.ts'
import type { Batch } from '../types.ts'

export interface ReadOptions {
  /** Something was left out, and the rest is read. The message names the file and the place. */
  onProblem(message: string): void
  /** The bytes read from `path` so far, as they are on disk. */
  onProgress?(bytesRead: number): void
}

function* documentsOf(text: string): Generator<unknown> {
  let whole: unknown
  try {
    whole = parseExactJson(text)
  } catch {
    for (const line of text.split('\n')) if (line.trim() !== '') yield parseExactJson(line)
    return
  }
  yield* Array.isArray(whole) ? whole : [whole]
}

/** The spans and log records of a file, a folder or standard input (`-`). Throws `UserError` on what is unreadable. */
export async function* readBatches(path: string, options: ReadOptions): AsyncGenerator<Batch> {
  try {
    if (path !== '-' && (await stat(path)).isDirectory()) {
      for (const name of (await readdir(path)).sort()) yield* readBatches(join(path, name), options)
      return
    }
    const bytes = path === '-' ? await buffer(process.stdin) : await readFile(path)
    options.onProgress?.(bytes.length)
    const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b
    for (const document of documentsOf((isGzip ? gunzipSync(bytes) : bytes).toString())) {
      const { spans, logs, rejected, reasons } = decodeJson(document)
      if (rejected > 0) options.onProblem(`${path}: skipped ${plural(rejected, 'record')}: ${reasons.join('; ')}`)
      yield { spans, logs }
    }
  } catch (error) {
    throw error instanceof UserError ? error : new UserError(`${path}: ${messageOf(error)}`)
  }
}
