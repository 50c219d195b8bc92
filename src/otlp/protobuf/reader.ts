import { DecodeError } from '../decoding.ts'
import { DELIMITED, FIXED32, FIXED64, VARINT } from './wire-type.ts'

const MAX_VARINT_BYTES = 10
/** Seven bytes hold 49 bits, which a double carries exactly. */
const EXACT_VARINT_BYTES = 7
const MAX_SHARED_KEY_BYTES = 96
const KEY_SLOTS = 4096

const sharedKeys: string[] = new Array(KEY_SLOTS).fill('')

const cutShort = (): DecodeError => new DecodeError('not valid protobuf: a field runs past the end of its message')

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength)
}

/**
 * A cursor over the fields of one message: call `next`, then the method for that field's type, or `skip`.
 * It cannot read past its own message, so a damaged span does not affect the others.
 */
export class Reader {
  field = 0
  private wireType = 0

  constructor(
    private readonly buffer: Buffer,
    private position = 0,
    private readonly end = buffer.length,
  ) {}

  next(): boolean {
    if (this.position >= this.end) return false
    const tag = this.varint()
    this.field = tag >>> 3
    this.wireType = tag & 7
    if (this.field === 0) throw new DecodeError('not valid protobuf: a field has the number 0')
    return true
  }

  message(): Reader {
    const start = this.delimited()
    return new Reader(this.buffer, start, this.position)
  }

  /** Invalid UTF-8 becomes U+FFFD. */
  string(): string {
    const start = this.delimited()
    return this.buffer.toString('utf8', start, this.position)
  }

  /** A string that recurs, such as an attribute's key. One copy is shared, which also saves hashing it again. */
  key(): string {
    const { buffer } = this
    const start = this.delimited()
    const length = this.position - start
    if (length > MAX_SHARED_KEY_BYTES) return buffer.toString('utf8', start, this.position)
    let hash = 0
    let bitsSeen = 0
    for (let index = start; index < this.position; index++) {
      const byte = buffer[index] as number
      hash = (Math.imul(hash, 31) + byte) | 0
      bitsSeen |= byte
    }
    if (bitsSeen >= 0x80) return buffer.toString('utf8', start, this.position)
    const slot = hash & (KEY_SLOTS - 1)
    const known = sharedKeys[slot] as string
    let matched = 0
    while (matched < known.length && known.charCodeAt(matched) === buffer[start + matched]) matched++
    if (matched === length && known.length === length) return known
    const key = buffer.toString('latin1', start, this.position)
    sharedKeys[slot] = key
    return key
  }

  hex(): string {
    const start = this.delimited()
    return this.buffer.toString('hex', start, this.position)
  }

  /** A copy, so that a small value does not keep the whole request in memory. */
  bytes(): Uint8Array {
    const start = this.delimited()
    return new Uint8Array(this.buffer.subarray(start, this.position))
  }

  bool(): boolean {
    return this.int64() !== 0n
  }

  int32(): number {
    return Number(BigInt.asIntN(32, this.int64()))
  }

  uint32(): number {
    return this.int32() >>> 0
  }

  int64(): bigint {
    this.expect(VARINT)
    const start = this.position
    const rounded = this.varint()
    if (this.position - start <= EXACT_VARINT_BYTES) return BigInt(rounded)
    let exact = 0n
    for (let index = this.position - 1; index >= start; index--) {
      exact = (exact << 7n) | BigInt((this.buffer[index] as number) & 0x7f)
    }
    return BigInt.asIntN(64, exact)
  }

  fixed32(): number {
    this.expect(FIXED32)
    return this.buffer.readUInt32LE(this.advance(4))
  }

  fixed64(): bigint {
    this.expect(FIXED64)
    return this.buffer.readBigUInt64LE(this.advance(8))
  }

  double(): number {
    this.expect(FIXED64)
    return this.buffer.readDoubleLE(this.advance(8))
  }

  skip(): void {
    if (this.wireType === VARINT) this.varint()
    else if (this.wireType === FIXED64) this.advance(8)
    else if (this.wireType === DELIMITED) this.delimited()
    else if (this.wireType === FIXED32) this.advance(4)
    else throw new DecodeError(`not valid protobuf: field ${this.field} has the wire type ${this.wireType}`)
  }

  private expect(wireType: number): void {
    if (this.wireType !== wireType) throw new DecodeError(`protobuf field ${this.field} has the wrong type`)
  }

  /** Moves past a length and its content, and gives where the content starts. */
  private delimited(): number {
    this.expect(DELIMITED)
    return this.advance(this.varint())
  }

  private advance(length: number): number {
    const start = this.position
    if (length > this.end - start) throw cutShort()
    this.position = start + length
    return start
  }

  private varint(): number {
    let value = 0
    let scale = 1
    for (let count = 0; count < MAX_VARINT_BYTES; count++) {
      if (this.position >= this.end) throw cutShort()
      const byte = this.buffer[this.position++] as number
      value += (byte & 0x7f) * scale
      if (byte < 0x80) return value
      scale *= 0x80
    }
    throw new DecodeError('not valid protobuf: an integer is longer than 10 bytes')
  }
}
