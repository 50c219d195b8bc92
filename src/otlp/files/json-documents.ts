import { constants } from 'node:buffer'
import { type FileHandle, mkdtemp, open, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { LOG_KEYS, TRACE_KEYS } from '../json/decode.ts'
import { CLOSE_ARRAY, CLOSE_OBJECT, COLON, COMMA, OPEN_ARRAY, OPEN_OBJECT, QUOTE } from '../json/syntax.ts'
import { CHUNK_BYTES, Cursor } from './cursor.ts'
import { FileError } from './errors.ts'
import { copyValue, cutOff, measureValue, parseValue, placeOf, skipSpace } from './json-values.ts'
import { OUTER_KEYS } from './shapes.ts'

/** A JSON document, or a document of the same shape that holds a share of a large one's records. */
export interface Piece {
  json: unknown
  place: string
}

/** Puts a value back where it stood in its document. */
type Embed = (json: unknown) => unknown

/** Lists whose items need the members around them: a resource, a scope, Jaeger's processes. */
const INNER_KEYS = new Set([TRACE_KEYS, LOG_KEYS].flatMap((keys) => [...keys.scopes, ...keys.records]))
/** No trace format nests its records deeper. */
const DEEPEST_SPLIT = 10
const PIECES_PER_WHOLE = 8

/** A file with no name, so that nothing is left behind however the process ends. */
async function spool(bytes: AsyncIterable<Buffer>): Promise<FileHandle> {
  const folder = await mkdtemp(join(tmpdir(), 'spanwatch-'))
  const file = await open(join(folder, 'list.json'), 'wx+', 0o600)
  try {
    await rm(folder, { recursive: true }).catch(() => {})
    for await (const chunk of bytes) await file.appendFile(chunk)
    return file
  } catch (error) {
    await file.close()
    throw error
  }
}

/** Parses JSON values of any size in bounded memory, by taking apart those larger than `maxWholeBytes`. */
export class JsonSplitter {
  constructor(private readonly maxWholeBytes: number) {}

  /** The value at the cursor. */
  async *read(cursor: Cursor, embed: Embed = (json) => json, depth = 0): AsyncGenerator<Piece> {
    const place = placeOf(cursor)
    const length = await measureValue(cursor, this.maxWholeBytes)
    const opener = length === undefined && depth < DEEPEST_SPLIT ? cursor.bytes[0] : undefined
    if (opener === OPEN_ARRAY) yield* this.splitArray(cursor, embed, depth + 1)
    else if (opener === OPEN_OBJECT) yield* this.splitObject(cursor, embed, depth + 1)
    else yield { json: embed(await this.parse(cursor, length)), place }
  }

  private async parse(cursor: Cursor, knownLength?: number): Promise<unknown> {
    const length = knownLength ?? (await measureValue(cursor, constants.MAX_STRING_LENGTH))
    if (length === undefined) throw new FileError('a single value is larger than 512 MiB', placeOf(cursor))
    return parseValue(cursor, length)
  }

  private async *splitArray(cursor: Cursor, embed: Embed, depth: number): AsyncGenerator<Piece> {
    let group = { items: [] as unknown[], bytes: 0, place: placeOf(cursor) }
    function* flush(): Generator<Piece> {
      if (group.items.length > 0) yield { json: embed(group.items), place: group.place }
      group = { items: [], bytes: 0, place: placeOf(cursor) }
    }
    for await (const _ of members(cursor, CLOSE_ARRAY)) {
      const length = await measureValue(cursor, this.maxWholeBytes)
      if (length === undefined) {
        yield* flush()
        yield* this.read(cursor, (item) => embed([item]), depth)
        continue
      }
      group.items.push(await this.parse(cursor, length))
      group.bytes += length
      if (group.bytes * PIECES_PER_WHOLE >= this.maxWholeBytes) yield* flush()
    }
    yield* flush()
  }

  /** A large inner list waits on disk until its object has ended, since what it needs may come after it. */
  private async *splitObject(cursor: Cursor, embed: Embed, depth: number): AsyncGenerator<Piece> {
    const place = placeOf(cursor)
    const small: Record<string, unknown> = Object.create(null)
    let waiting: { key: string; line: number; file: FileHandle } | undefined
    try {
      for await (const _ of members(cursor, CLOSE_OBJECT)) {
        const key = await this.readKey(cursor)
        const length = await measureValue(cursor, this.maxWholeBytes)
        if (length === undefined && OUTER_KEYS.has(key)) {
          yield* this.read(cursor, (json) => embed({ [key]: json }), depth)
          small[key] = []
        } else if (length === undefined && INNER_KEYS.has(key) && !waiting) {
          waiting = { key, line: cursor.line, file: await spool(copyValue(cursor)) }
        } else small[key] = await this.parse(cursor, length)
      }
      if (!waiting) return yield { json: embed(small), place }
      const { key, line, file } = waiting
      const list = new Cursor(file.createReadStream({ start: 0, autoClose: false, highWaterMark: CHUNK_BYTES }), line)
      await list.fill(1)
      yield* this.read(list, (json) => embed({ ...small, [key]: json }), depth)
    } finally {
      await waiting?.file.close()
    }
  }

  private async readKey(cursor: Cursor): Promise<string> {
    if (cursor.bytes[0] !== QUOTE) throw new FileError('not valid JSON: expected a name in quotes', placeOf(cursor))
    const key = String(await this.parse(cursor))
    if ((await nextByte(cursor)) !== COLON) throw new FileError("not valid JSON: expected ':'", placeOf(cursor))
    cursor.consume(1)
    await nextByte(cursor)
    return key
  }
}

async function nextByte(cursor: Cursor): Promise<number> {
  const byte = await skipSpace(cursor)
  if (byte === undefined) throw cutOff(placeOf(cursor))
  return byte
}

/** Steps through an array or object, pausing with the cursor on each member, which the caller consumes. */
async function* members(cursor: Cursor, closer: number): AsyncGenerator<void> {
  cursor.consume(1)
  for (let isFirst = true; (await nextByte(cursor)) !== closer; isFirst = false) {
    if (!isFirst) {
      if (cursor.consume(1)[0] !== COMMA) throw new FileError("not valid JSON: expected ','", placeOf(cursor))
      await nextByte(cursor)
    }
    yield
  }
  cursor.consume(1)
}
