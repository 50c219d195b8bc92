// Reads the content of one file, in whichever format it is.
import { DecodeError } from '../decoding.ts'
import { COMMA, isSpace, OPEN_ARRAY, OPEN_OBJECT } from '../json/syntax.ts'
import { holdsMetrics } from '../metrics.ts'
import { decodeLogs, decodeTraces } from '../protobuf/decode.ts'
import type { Cursor } from './cursor.ts'
import { CutOffError, FileError, FORMATS, NotTracesError, UnsupportedError } from './errors.ts'
import type { JsonSplitter } from './json-documents.ts'
import { takeJsonLine } from './json-lines.ts'
import { placeOf, skipSpace } from './json-values.ts'
import { type Content, contentsOf } from './shapes.ts'

export interface Part {
  content: Content
  place: string
}

type OnBadLine = (error: FileError) => void

const SNIFF_BYTES = 4096
/** Field 1 with a length, which opens every OTLP request. It is also a line feed. */
const FIRST_TAG = 0x0a
const LENGTH_PREFIX_BYTES = 4
const LONGEST_HEADER_BYTES = 6
const LARGEST_MESSAGE_BYTES = 2 ** 30
const FIRST_PRINTABLE = 0x20
/** The header of Phoenix's data frame, or of Langfuse's observations. */
const CSV_EXPORT =
  /^(?![\s\xef\xbb\xbf]*[[{])[^\n]*[,;\t]"?(?:context\.trace_id|parentObservationId|parent_observation_id)"?[,;\t\r\n]/
const BYTE_ORDER_MARK = Buffer.from('\ufeff')
/** Between documents: commas, the separator of RFC 7464, DOS's end of file, and the zeros that a crash leaves. */
const SEPARATORS = new Set([COMMA, 0x1e, 0x1a, 0])

/** Gives `DecodeError` its place. */
function* located(place: string, read: () => Iterable<Content>): Generator<Part> {
  try {
    for (const content of read()) yield { content, place }
  } catch (error) {
    throw error instanceof DecodeError ? new FileError(error.message, place) : error
  }
}

function whyNotJson(bytes: Buffer): string {
  const start = bytes.toString('latin1', 0, 3)
  if (start === '```') return 'this is not JSON but a Markdown code fence: remove it'
  if (/^\/[/*]/.test(start)) return 'this is not JSON but a comment: remove it'
  return `this is not JSON. Expected ${FORMATS}`
}

/** Given `onBadLine`, a damaged line of JSON lines costs only itself. */
async function* readJson(cursor: Cursor, splitter: JsonSplitter, onBadLine?: OnBadLine): AsyncGenerator<Part> {
  let hasLines = false
  for (let byte = await skipSpace(cursor); byte !== undefined; byte = await skipSpace(cursor)) {
    await cursor.fill(BYTE_ORDER_MARK.length)
    const line: Cursor | undefined = onBadLine && (await takeJsonLine(cursor, hasLines))
    if (line) {
      const isFirst = !hasLines
      hasLines = true
      try {
        yield* readJson(line, splitter)
      } catch (error) {
        if (!(error instanceof FileError) || (isFirst && error instanceof NotTracesError)) throw error
        onBadLine?.(error)
      }
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) {
      for await (const { json, place } of splitter.read(cursor)) yield* located(place, () => contentsOf(json, place))
    } else if (SEPARATORS.has(byte)) cursor.consume(1)
    else if (BYTE_ORDER_MARK.equals(cursor.bytes.subarray(0, BYTE_ORDER_MARK.length))) {
      cursor.consume(BYTE_ORDER_MARK.length)
    } else throw new NotTracesError(whyNotJson(cursor.bytes), placeOf(cursor))
  }
}

/** Protobuf does not name its type, but one signal's records never pass for another's. */
function decodeAnySignal(request: Buffer): Content {
  const traces = decodeTraces(request)
  if (traces.spans.length > 0 || traces.rejected === 0) return traces
  const logs = decodeLogs(request)
  if (logs.logs.length > 0) return logs
  return holdsMetrics(request) ? 'metrics' : traces
}

/** Where the next message's bytes start and end, from its first few. Undefined where those are no header. */
type Framing = (header: Buffer) => { start: number; end: number } | undefined

/** The Collector's file exporter writes each request after its length. */
const lengthPrefixed: Framing = (header) => {
  const length = header.length < LENGTH_PREFIX_BYTES ? 0 : header.readUInt32BE()
  return { start: LENGTH_PREFIX_BYTES, end: LENGTH_PREFIX_BYTES + length }
}

/** Each top-level field of a request is a whole request too, so a large one is read a resource at a time. */
const byResource: Framing = (header) => {
  if (header[0] !== FIRST_TAG) return undefined
  let length = 0
  for (const [index, byte] of header.subarray(1).entries()) {
    length += (byte & 0x7f) * 0x80 ** index
    if (byte < 0x80) return { start: 0, end: index + 2 + length }
  }
  return { start: 0, end: header.length + 1 }
}

async function* readProtobuf(cursor: Cursor, framing: Framing): AsyncGenerator<Part> {
  while (await cursor.fill(1)) {
    await cursor.fill(LONGEST_HEADER_BYTES)
    const place = `byte ${cursor.offset}`
    const frame = framing(cursor.bytes.subarray(0, LONGEST_HEADER_BYTES))
    if (!frame || frame.end > LARGEST_MESSAGE_BYTES) throw new FileError('not valid OTLP protobuf', place)
    if (!(await cursor.fill(frame.end))) throw new CutOffError('the protobuf is cut off before its end', place)
    const request = cursor.consume(frame.end).subarray(frame.start)
    yield* located(place, () => [decodeAnySignal(request)])
  }
}

/** The format is told from the content, never from the file's name. */
export async function* readParts(cursor: Cursor, splitter: JsonSplitter, onBadLine?: OnBadLine): AsyncGenerator<Part> {
  await cursor.fill(SNIFF_BYTES)
  const head = cursor.bytes.subarray(0, SNIFF_BYTES)
  if (head.length < SNIFF_BYTES && head.every(isSpace)) throw new NotTracesError('it is empty')
  if (CSV_EXPORT.test(head.toString('latin1'))) throw new UnsupportedError('it is CSV: export it as JSON')
  const isControl = (byte: number): boolean => byte < FIRST_PRINTABLE && !isSpace(byte)
  if (head[0] === FIRST_TAG && head.some((byte) => isControl(byte) && !SEPARATORS.has(byte))) {
    yield* readProtobuf(cursor, byResource)
  } else if (head.subarray(0, 1).some(isControl) && head[LENGTH_PREFIX_BYTES] === FIRST_TAG) {
    yield* readProtobuf(cursor, lengthPrefixed)
  } else yield* readJson(cursor, splitter, onBadLine)
}
