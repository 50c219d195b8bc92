import { DELIMITED, FIXED32, FIXED64, VARINT } from './wire-type.ts'

const INITIAL_BYTES = 2048
/** Room for a tag and the longest number. */
const FIELD_BYTES = 16
const MAX_UINT32 = 0xffff_ffffn

function varintBytes(value: number): number {
  let count = 1
  for (let rest = value >>> 7; rest > 0; rest >>>= 7) count++
  return count
}

/**
 * Writes fields into one growing buffer. The `always` methods write any value; the others leave out a default,
 * as proto3 does. Stored ids are digests of this output, so the same calls must always give the same bytes.
 */
export class Writer {
  private buffer = Buffer.allocUnsafe(INITIAL_BYTES)
  private position = 0

  /** Opens a nested message. Pass the result to `close` after its fields. */
  open(field: number): number {
    this.tag(field, DELIMITED)
    // Most messages are short, so one byte is kept for the length, and a longer one is moved up.
    return ++this.position
  }

  close(start: number): void {
    const length = this.position - start
    const extra = varintBytes(length) - 1
    if (extra > 0) {
      this.reserve(extra)
      this.buffer.copyWithin(start + extra, start, this.position)
    }
    this.position = start - 1
    this.varint(length)
    this.position += length
  }

  string(field: number, text: string): void {
    if (text !== '') this.alwaysString(field, text)
  }

  alwaysString(field: number, text: string): void {
    this.header(field, Buffer.byteLength(text))
    this.position += this.buffer.write(text, this.position)
  }

  hex(field: number, digits: string): void {
    if (digits === '') return
    const start = this.open(field)
    this.reserve(digits.length)
    this.position += this.buffer.write(digits, this.position, 'hex')
    this.close(start)
  }

  alwaysBytes(field: number, bytes: Uint8Array): void {
    this.header(field, bytes.length)
    this.buffer.set(bytes, this.position)
    this.position += bytes.length
  }

  /** Any varint field: an enum, a count. */
  int(field: number, value: number): void {
    if (value !== 0) this.alwaysInt(field, BigInt(value))
  }

  alwaysInt(field: number, value: bigint): void {
    this.tag(field, VARINT)
    let rest = BigInt.asUintN(64, value)
    for (; rest > MAX_UINT32; rest >>= 7n) this.buffer[this.position++] = Number(rest & 0x7fn) | 0x80
    this.varint(Number(rest))
  }

  fixed32(field: number, value: number): void {
    if (value === 0) return
    this.tag(field, FIXED32)
    this.position = this.buffer.writeUInt32LE(value, this.position)
  }

  fixed64(field: number, value: bigint): void {
    if (value === 0n) return
    this.tag(field, FIXED64)
    this.position = this.buffer.writeBigUInt64LE(BigInt.asUintN(64, value), this.position)
  }

  alwaysDouble(field: number, value: number): void {
    this.tag(field, FIXED64)
    this.position = this.buffer.writeDoubleLE(value, this.position)
  }

  finish(): Buffer {
    return this.buffer.subarray(0, this.position)
  }

  private header(field: number, length: number): void {
    this.tag(field, DELIMITED)
    this.varint(length)
    this.reserve(length)
  }

  private tag(field: number, wireType: number): void {
    this.reserve(FIELD_BYTES)
    this.varint((field << 3) | wireType)
  }

  private varint(value: number): void {
    let rest = value
    for (; rest >= 0x80; rest >>>= 7) this.buffer[this.position++] = (rest & 0x7f) | 0x80
    this.buffer[this.position++] = rest
  }

  private reserve(count: number): void {
    const needed = this.position + count
    if (needed <= this.buffer.length) return
    const larger = Buffer.allocUnsafe(Math.max(needed + INITIAL_BYTES, 2 * this.buffer.length))
    this.buffer.copy(larger, 0, 0, this.position)
    this.buffer = larger
  }
}

export function written(write: (writer: Writer) => void): Buffer {
  const writer = new Writer()
  write(writer)
  return writer.finish()
}
