/** The cosine of two unit vectors of one length, such as those that `Models.embed` gives. */
export function cosine(a: Float32Array, b: Float32Array): number {
  if (a.length !== b.length) throw new RangeError(`Cannot compare vectors of ${a.length} and ${b.length} dimensions`)
  let sum = 0
  for (let i = 0; i < a.length; i++) sum += (a[i] as number) * (b[i] as number)
  return sum
}

/** The candidate with the highest cosine (the first, in a tie), or undefined where there is none. */
export function nearest(
  vector: Float32Array,
  candidates: readonly Float32Array[],
): { index: number; similarity: number } | undefined {
  let best: { index: number; similarity: number } | undefined
  for (const [index, candidate] of candidates.entries()) {
    const similarity = cosine(vector, candidate)
    if (best === undefined || similarity > best.similarity) best = { index, similarity }
  }
  return best
}
