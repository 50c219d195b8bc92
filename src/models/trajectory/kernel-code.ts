// A WebAssembly module with one SIMD function, assembled here so that building needs no other compiler.
// Each constant is named after its instruction in the WebAssembly specification.

const [I32, F32, V128] = [0x7f, 0x7d, 0x7b]
const LOOP = [0x03, 0x40]
const END = [0x0b]
const REPEAT_IF = [0x0d, 0]
const I32_ADD = [0x6a]
const I32_LT_U = [0x49]
const I32_AND = [0x71]
const F32_LE = [0x5f]
const F32_ADD = [0x92]
const F32_STORE = [0x38, 2, 0]
const F32X4_ADD = [0xfd, 0xe4, 1]
const F32X4_SUB = [0xfd, 0xe5, 1]
const F32X4_MUL = [0xfd, 0xe6, 1]
const V128_ZERO = [0xfd, 0x0c, ...new Array<number>(16).fill(0)]
const get = (local: number) => [0x20, local]
const set = (local: number) => [0x21, local]
const tee = (local: number) => [0x22, local]
/** LEB128 in two bytes, for values from 0 to 8,191. */
const leb = (value: number) => [(value & 0x7f) | 0x80, value >> 7]
const i32Const = (value: number) => [0x41, ...leb(value)]
const v128Load = (offset: number) => [0xfd, 0x00, 4, ...leb(offset)]
const f32x4ExtractLane = (lane: number) => [0xfd, 0x1f, lane]

const LANES = 4
const FLOAT_BYTES = Float32Array.BYTES_PER_ELEMENT
const [QUERY, ROW, ROWS_END, ROW_BYTES, OUT, LIMIT, OFFSET, TOTAL, DIFFERENCE, SUM] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]
/** Separate sums, so that no addition waits for the one before it. */
const SUMS = [SUM, SUM + 1, SUM + 2, SUM + 3]

/** The sum is compared with the limit after each round. A vector's length must be a multiple of this. */
export const FLOATS_PER_ROUND = 64

function addSquaredDifference(index: number): number[] {
  const sum = SUM + (index % SUMS.length)
  const load = (base: number) => [get(base), get(OFFSET), I32_ADD, v128Load(index * LANES * FLOAT_BYTES)].flat()
  const square = [tee(DIFFERENCE), get(DIFFERENCE), F32X4_MUL].flat()
  return [load(QUERY), load(ROW), F32X4_SUB, square, get(sum), F32X4_ADD, set(sum)].flat()
}

const advance = (local: number, amount: number[]) => [get(local), amount, I32_ADD, set(local)].flat()
const isBelow = (local: number, limit: number) => [get(local), get(limit), I32_LT_U].flat()
const upTo = (count: number) => Array.from({ length: count }, (_, index) => index)
const total = (terms: number[][], add: number[]) => [...terms, ...terms.slice(1).map(() => add)].flat()

const LOCALS = [3, 1, I32, 1, F32, 1 + SUMS.length, V128]
const lanesOf = (local: number) => upTo(LANES).map((lane) => [...get(local), ...f32x4ExtractLane(lane)])

const BODY = [
  LOCALS,
  LOOP,
  SUMS.flatMap((sum) => [...V128_ZERO, ...set(sum)]),
  [...i32Const(0), ...set(OFFSET)],
  LOOP,
  upTo(FLOATS_PER_ROUND / LANES).flatMap(addSquaredDifference),
  advance(OFFSET, i32Const(FLOATS_PER_ROUND * FLOAT_BYTES)),
  [...total(SUMS.map(get), F32X4_ADD), ...set(DIFFERENCE)],
  [total(lanesOf(DIFFERENCE), F32_ADD), tee(TOTAL), get(LIMIT), F32_LE].flat(),
  [isBelow(OFFSET, ROW_BYTES), I32_AND, REPEAT_IF, END].flat(),
  [get(OUT), get(TOTAL), F32_STORE].flat(),
  advance(OUT, i32Const(FLOAT_BYTES)),
  advance(ROW, get(ROW_BYTES)),
  [isBelow(ROW, ROWS_END), REPEAT_IF, END].flat(),
  END,
].flat()

const sized = (bytes: number[]) => [...leb(bytes.length), ...bytes]
const name = (text: string) => sized([...Buffer.from(text)])
const SECTIONS = {
  type: [1, ...sized([1, 0x60, 6, I32, I32, I32, I32, I32, F32, 0])],
  function: [3, ...sized([1, 0])],
  memory: [5, ...sized([1, 0, 1])],
  export: [7, ...sized([2, ...name('squaredDistances'), 0, 0, ...name('memory'), 2, 0])],
  code: [10, ...sized([1, ...sized(BODY)])],
}
const MAGIC_AND_VERSION = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]

export const KERNEL_CODE = Uint8Array.from([MAGIC_AND_VERSION, ...Object.values(SECTIONS)].flat())

export interface Kernel {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number }
  /**
   * Writes one float to `out` for each of one or more rows; the addresses are in bytes. A sum of squares only grows,
   * so once it is past `limit` it is written as it stands.
   */
  squaredDistances(query: number, rows: number, rowsEnd: number, rowBytes: number, out: number, limit: number): void
}
