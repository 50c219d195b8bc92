/** Far more than 32-bit arithmetic can add to the Euclidean distance of two unit vectors, at any usual dimension. */
export const ROUNDING = 1e-3

/** 1 − cosine for unit vectors, in double precision. This is the distance that decides every match. */
export function cosineDistance(a: Float32Array, b: Float32Array): number {
  let sum = 0
  for (let index = 0; index < a.length; index++) {
    const difference = (a[index] as number) - (b[index] as number)
    sum += difference * difference
  }
  return sum / 2
}

/** Error bounds add up as Euclidean distances, which obey the triangle inequality. Cosine distances do not. */
export function toEuclidean(distance: number): number {
  return Math.sqrt(2 * distance)
}
