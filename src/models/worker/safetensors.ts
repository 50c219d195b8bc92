import { closeSync, openSync, readSync } from 'node:fs'

type Header = Record<string, { dtype: string; shape: number[]; data_offsets: [number, number] } | undefined>

const HEADER_LENGTH_BYTES = 8

/** A file of 32-bit weights, which stays open and is read a tensor or a row at a time. */
export class Safetensors {
  private readonly file: number
  private readonly header: Header
  private readonly dataStart: number

  constructor(path: string) {
    this.file = openSync(path, 'r')
    try {
      const length = Number(this.read(Buffer.alloc(HEADER_LENGTH_BYTES), 0).readBigUInt64LE())
      this.header = JSON.parse(this.read(Buffer.alloc(length), HEADER_LENGTH_BYTES).toString())
      this.dataStart = HEADER_LENGTH_BYTES + length
    } catch (error) {
      closeSync(this.file)
      throw error
    }
  }

  tensor(name: string): { shape: readonly number[]; values: Float32Array } {
    const { shape, start, end } = this.find(name)
    return { shape, values: this.read(new Float32Array((end - start) / Float32Array.BYTES_PER_ELEMENT), start) }
  }

  rows(name: string, indexes: readonly number[]): Float32Array {
    const { shape, start } = this.find(name)
    const width = shape[1] ?? 0
    const values = new Float32Array(indexes.length * width)
    for (const [at, index] of indexes.entries())
      this.read(values.subarray(at * width, (at + 1) * width), start + index * width * values.BYTES_PER_ELEMENT)
    return values
  }

  private find(name: string): { shape: readonly number[]; start: number; end: number } {
    const tensor = this.header[name]
    if (tensor?.dtype !== 'F32') throw new Error(`it has no 32-bit weights named ${name}`)
    const [start, end] = tensor.data_offsets
    return { shape: tensor.shape, start: this.dataStart + start, end: this.dataStart + end }
  }

  private read<Target extends NodeJS.ArrayBufferView>(target: Target, position: number): Target {
    if (readSync(this.file, target, 0, target.byteLength, position) < target.byteLength)
      throw new Error('its file is cut short')
    return target
  }
}
