// A WebAssembly module with one SIMD function, assembled here so that building needs no other compiler.
// Each constant is named after its instruction in the WebAssembly specification.

const [I32, V128] = [0x7f, 0x7b]
const LOOP = [0x03, 0x40]
const END = [0x0b]
const REPEAT_IF = [0x0d, 0]
const I32_ADD = [0x6a]
const I32_LT_U = [0x49]
const F32_ADD = [0x92]
const F32_STORE = [0x38, 2, 0]
const F32X4_ADD = [0xfd, 0xe4, 1]
const F32X4_SUB = [0xfd, 0xe5, 1]
const F32X4_MUL = [0xfd, 0xe6, 1]
const V128_ZERO = [0xfd, 0x0c, ...new Array<number>(16).fill(0)]
const get = (local: number) => [0x20, local]
const set = (local: number) => [0x21, local]
const tee = (local: number) => [0x22, local]
/** For values from 0 to 127. */
const i32Const = (value: number) => [0x41, value | 0x80, 0]
const v128Load = (offset: number) => [0xfd, 0x00, 4, offset]
const f32x4ExtractLane = (lane: number) => [0xfd, 0x1f, lane]

const LANES = 4
const FLOAT_BYTES = Float32Array.BYTES_PER_ELEMENT
const [QUERY, ROW, ROWS_END, ROW_BYTES, OUT, OFFSET, DIFFERENCE, SUM] = [0, 1, 2, 3, 4, 5, 6, 7]
/** Separate sums, so that no addition waits for the one before it. */
const SUMS = [SUM, SUM + 1, SUM + 2, SUM + 3]

/** A vector's length must be a multiple of this. */
export const FLOATS_PER_ROUND = SUMS.length * LANES

function addSquaredDifference(sum: number, index: number): number[] {
  const load = (base: number) => [get(base), get(OFFSET), I32_ADD, v128Load(index * LANES * FLOAT_BYTES)].flat()
  const square = [tee(DIFFERENCE), get(DIFFERENCE), F32X4_MUL].flat()
  return [load(QUERY), load(ROW), F32X4_SUB, square, get(sum), F32X4_ADD, set(sum)].flat()
}

const advance = (local: number, amount: number[]) => [get(local), amount, I32_ADD, set(local)].flat()
const repeatWhileBelow = (local: number, limit: number) => [get(local), get(limit), I32_LT_U, REPEAT_IF, END].flat()
const total = (terms: number[][], add: number[]) => [...terms, ...terms.slice(1).map(() => add)].flat()

const BODY = [
  [2, 1, I32, 1 + SUMS.length, V128],
  LOOP,
  SUMS.flatMap((sum) => [...V128_ZERO, ...set(sum)]),
  [...i32Const(0), ...set(OFFSET)],
  LOOP,
  SUMS.flatMap(addSquaredDifference),
  advance(OFFSET, i32Const(FLOATS_PER_ROUND * FLOAT_BYTES)),
  repeatWhileBelow(OFFSET, ROW_BYTES),
  [...total(SUMS.map(get), F32X4_ADD), ...set(SUM)],
  get(OUT),
  total(
    Array.from({ length: LANES }, (_, lane) => [...get(SUM), ...f32x4ExtractLane(lane)]),
    F32_ADD,
  ),
  F32_STORE,
  advance(OUT, i32Const(FLOAT_BYTES)),
  advance(ROW, get(ROW_BYTES)),
  repeatWhileBelow(ROW, ROWS_END),
  END,
].flat()

/** With its length in front, as LEB128 of two bytes. */
const sized = (bytes: number[]) => [(bytes.length & 0x7f) | 0x80, bytes.length >> 7, ...bytes]
const name = (text: string) => sized([...Buffer.from(text)])
const SECTIONS = {
  type: [1, ...sized([1, 0x60, 5, I32, I32, I32, I32, I32, 0])],
  function: [3, ...sized([1, 0])],
  memory: [5, ...sized([1, 0, 1])],
  export: [7, ...sized([2, ...name('squaredDistances'), 0, 0, ...name('memory'), 2, 0])],
  code: [10, ...sized([1, ...sized(BODY)])],
}
const MAGIC_AND_VERSION = [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0]

export const KERNEL_CODE = Uint8Array.from([MAGIC_AND_VERSION, ...Object.values(SECTIONS)].flat())

export interface Kernel {
  readonly memory: { readonly buffer: ArrayBuffer; grow(pages: number): number }
  /** Writes one float to `out` for each of one or more rows. All five arguments are in bytes. */
  squaredDistances(query: number, rows: number, rowsEnd: number, rowBytes: number, out: number): void
}
