import { LRUCache } from 'lru-cache'
import { FLOATS_PER_ROUND, type Kernel, loadKernel } from './kernel.ts'
import type { Block } from './types.ts'

const PAGE_BYTES = 65_536
const FLOAT_BYTES = Float32Array.BYTES_PER_ELEMENT
const BLOCK_OVERHEAD_BYTES = 256
let kernel: Kernel | undefined

export function blockOf(vectors: readonly Float32Array[], steps: readonly number[]): Block {
  const stride = Math.ceil((vectors[0]?.length ?? 0) / FLOATS_PER_ROUND) * FLOATS_PER_ROUND
  const values = new Float32Array(stride * vectors.length)
  for (const [row, vector] of vectors.entries()) values.set(vector, row * stride)
  return { values, stride, steps }
}

/** With its padding, which adds nothing to a distance. */
export function vectorAt({ values, stride }: Block, row: number): Float32Array {
  return values.subarray(row * stride, (row + 1) * stride)
}

export function blockCache(maxBytes: number): LRUCache<string, Block> {
  return new LRUCache({
    maxSize: Math.max(1, Math.floor(maxBytes)),
    sizeCalculation: (block) => block.values.byteLength + BLOCK_OVERHEAD_BYTES,
  })
}

/** Visits every pair of a query and a row that are at most `radius` apart, in 32-bit arithmetic. */
export function scan(
  queries: Block,
  blocks: readonly Block[],
  radius: number,
  visit: (query: number, block: Block, row: number, distance: number) => void,
): void {
  const { stride } = queries
  const rowsAt = queries.values.length
  const outAt = rowsAt + blocks.reduce((most, block) => Math.max(most, block.values.length), 0)
  const { memory, squaredDistances } = kernelWith((outAt + outAt / stride) * FLOAT_BYTES)
  const floats = new Float32Array(memory.buffer)
  const rowBytes = stride * FLOAT_BYTES
  const limit = Math.fround(radius * radius)
  floats.set(queries.values)
  for (const block of blocks) {
    const rows = block.steps.length
    if (rows === 0) continue
    floats.set(block.values, rowsAt)
    const start = rowsAt * FLOAT_BYTES
    for (let query = 0; query < queries.steps.length; query++) {
      squaredDistances(query * rowBytes, start, start + rows * rowBytes, rowBytes, outAt * FLOAT_BYTES, limit)
      for (let row = 0; row < rows; row++) {
        const squared = floats[outAt + row] as number
        if (squared <= limit) visit(query, block, row, Math.sqrt(squared))
      }
    }
  }
}

function kernelWith(bytes: number): Kernel {
  kernel ??= loadKernel()
  const lacking = bytes - kernel.memory.buffer.byteLength
  if (lacking > 0) kernel.memory.grow(Math.ceil(lacking / PAGE_BYTES))
  return kernel
}
