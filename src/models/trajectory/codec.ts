/** One stored vector, and the steps that it stands for. */
export interface Frame {
  /** Indexes into the vectors that were encoded. */
  readonly members: number[]
  /** Multiples of `scale`, or with a scale of 0 the vector as it was. */
  readonly values: Int16Array | Float32Array
  readonly scale: number
}

/** Below this, the codes of a long vector would not fit in 16 bits. */
export const SMALLEST_MAX_ERROR = 0.005
/** Keeps the bound through the rounding of decoded values to 32 bits. */
const HEADROOM = 0.999
const BITS_PER_FLOAT = 32
const BITS_PER_MEMBER = 16

/**
 * Stores unit vectors so that each decodes to within `maxError` (Euclidean) of itself. One that is that close to any
 * frame so far shares the frame (the deadband); the rest are quantised. With a `maxError` of 0 nothing is lost.
 */
export function encode(vectors: readonly Float32Array[], maxError: number): Frame[] {
  const kept: { frame: Frame; decoded: Float32Array }[] = []
  for (const [index, vector] of vectors.entries()) {
    let holder = kept.findLast(({ decoded }) => isWithin(vector, decoded, maxError))
    if (!holder) {
      const frame = maxError > 0 ? quantised(vector, maxError) : { members: [], values: vector, scale: 0 }
      holder = { frame, decoded: decodeFrame(frame) }
      kept.push(holder)
    }
    holder.frame.members.push(index)
  }
  return kept.map(({ frame }) => frame)
}

export function decode(frames: readonly Frame[]): Float32Array[] {
  const vectors: Float32Array[] = []
  for (const frame of frames) {
    const vector = decodeFrame(frame)
    for (const member of frame.members) vectors[member] = vector
  }
  return vectors
}

/** The vectors' size as 32-bit floats, over the frames' size with each frame's codes packed into the bits they need. */
export function compressionRatio(frames: readonly Frame[]): number {
  let [before, after] = [0, 0]
  for (const { members, values, scale } of frames) {
    const levels = Math.max(...values) - Math.min(...values) + 1
    const bitsPerValue = scale === 0 ? BITS_PER_FLOAT : Math.ceil(Math.log2(levels))
    before += members.length * values.length * BITS_PER_FLOAT
    after += values.length * bitsPerValue + BITS_PER_FLOAT + members.length * BITS_PER_MEMBER
  }
  return after === 0 ? 1 : before / after
}

/** Stops as soon as the coordinates so far put them too far apart, which for most pairs is at once. */
function isWithin(a: Float32Array, b: Float32Array, distance: number): boolean {
  let left = distance * distance
  for (let index = 0; index < a.length && left >= 0; index++) left -= ((a[index] as number) - (b[index] as number)) ** 2
  return left >= 0
}

/** Rounding moves each of d coordinates by at most half the scale, and so the vector by at most √d × scale / 2. */
function quantised(vector: Float32Array, maxError: number): Frame {
  const scale = Math.fround((2 * maxError * HEADROOM) / Math.sqrt(vector.length))
  return { members: [], values: Int16Array.from(vector, (value) => Math.round(value / scale)), scale }
}

function decodeFrame({ values, scale }: Frame): Float32Array {
  return Float32Array.from(values, (value) => value * (scale || 1))
}
