/** ClickHouse's RowBinary format. Unlike JSON it needs no escaping, which is most of the cost of a large prompt. */
import type { Table } from '../schema/table.ts'

const USUAL_BYTES = 256 * 1024
const MAX_KEPT_BYTES = 8 * 1024 * 1024
const MAX_VARINT_BYTES = 5
/** Up to this length, a loop is faster than a call into Buffer, and the length takes one byte. */
const SHORT_TEXT = 32
const FIRST_NON_ASCII = 0x80

export class RowWriter {
  /** Set when a text had a lone surrogate, which is written as U+FFFD. */
  isLossy = false
  private buffer = Buffer.allocUnsafe(0)
  private end = 0

  /** Takes what was written since the last call. The next write overwrites it. */
  take(): Buffer {
    const row = this.buffer.subarray(0, this.end)
    if (this.buffer.length > MAX_KEPT_BYTES) this.buffer = Buffer.allocUnsafe(0)
    this.end = 0
    this.isLossy = false
    return row
  }

  bytes(bytes: Uint8Array): void {
    this.reserve(bytes.length)
    this.buffer.set(bytes, this.end)
    this.end += bytes.length
  }

  length(count: number): void {
    this.reserve(MAX_VARINT_BYTES)
    let rest = count
    for (; rest >= 0x80; rest >>>= 7) this.buffer[this.end++] = (rest & 0x7f) | 0x80
    this.buffer[this.end++] = rest
  }

  text(text: string): void {
    if (text.length <= SHORT_TEXT && this.shortAscii(text)) return
    this.isLossy ||= !text.isWellFormed()
    const length = Buffer.byteLength(text)
    this.length(length)
    this.reserve(length)
    this.end += this.buffer.write(text, this.end)
  }

  /** Signed or not. */
  int32(value: number): void {
    this.reserve(4)
    this.end = this.buffer.writeInt32LE(value | 0, this.end)
  }

  uint64(value: bigint): void {
    this.reserve(8)
    this.end = this.buffer.writeBigUInt64LE(BigInt.asUintN(64, value), this.end)
  }

  private shortAscii(text: string): boolean {
    this.reserve(1 + text.length)
    const { buffer } = this
    let end = this.end
    buffer[end++] = text.length
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index)
      if (code >= FIRST_NON_ASCII) return false
      buffer[end++] = code
    }
    this.end = end
    return true
  }

  private reserve(count: number): void {
    if (this.end + count <= this.buffer.length) return
    const larger = Buffer.allocUnsafe(2 * this.end + count + USUAL_BYTES)
    this.buffer.copy(larger, 0, 0, this.end)
    this.buffer = larger
  }
}

type ValueWriter = (writer: RowWriter, value: unknown) => void

function writerOf(type: string): ValueWriter {
  if (type.startsWith('Array(')) {
    const writeItem = writerOf(type.slice('Array('.length))
    return (writer, items = []) => {
      writer.length((items as unknown[]).length)
      for (const item of items as unknown[]) writeItem(writer, item)
    }
  }
  if (/^(?:LowCardinality\()?String/.test(type)) return (writer, value) => writer.text(value as string)
  if (/^U?Int32/.test(type)) return (writer, value) => writer.int32(value as number)
  if (/^(?:UInt64|DateTime64)/.test(type)) return (writer, value) => writer.uint64(value as bigint)
  throw new Error(`No RowBinary writer for ${type}`)
}

/** Writes these columns of a row, in this order. An array that is absent is empty; a time is a `bigint` of ticks. */
export function columnsWriter(table: Table, names: readonly string[]): (writer: RowWriter, row: object) => void {
  const columns = names.map((name) => ({ name, write: writerOf(table.columns[name] ?? '') }))
  return (writer, row) => {
    for (const { name, write } of columns) write(writer, (row as Record<string, unknown>)[name])
  }
}
