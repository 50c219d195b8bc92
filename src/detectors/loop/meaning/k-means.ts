import { cosine, nearest } from '../../../models/vectors.ts'

const MAX_ITERATIONS = 10

/** The unit vector in the mean direction of the given ones. */
export function centroidOf(vectors: readonly Float32Array[]): Float32Array {
  const sum = new Float32Array(vectors[0]?.length ?? 0)
  for (const vector of vectors) for (let i = 0; i < sum.length; i++) sum[i] = (sum[i] ?? 0) + (vector[i] ?? 0)
  const length = Math.sqrt(cosine(sum, sum)) || 1
  return sum.map((value) => value / length)
}

/** Seeded with the first vector and then, each time, the one furthest from the seeds, so that nothing is random. */
function seedsOf(vectors: readonly Float32Array[], k: number): Float32Array[] {
  const seeds = vectors.slice(0, 1)
  while (seeds.length < k) {
    const closeness = vectors.map((vector) => nearest(vector, seeds)?.similarity ?? 0)
    const furthest = vectors[closeness.indexOf(Math.min(...closeness))]
    if (!furthest) break
    seeds.push(furthest)
  }
  return seeds
}

/** The cluster of each unit vector, from 0 to k − 1. */
export function kMeans(vectors: readonly Float32Array[], k: number): number[] {
  let centroids = seedsOf(vectors, k)
  let labels: number[] = []
  for (let iteration = 0; iteration < MAX_ITERATIONS; iteration++) {
    const next = vectors.map((vector) => nearest(vector, centroids)?.index ?? 0)
    if (next.every((label, index) => label === labels[index])) break
    labels = next
    centroids = centroids.map((old, label) => {
      const members = vectors.filter((_, index) => next[index] === label)
      return members.length > 0 ? centroidOf(members) : old
    })
  }
  return labels
}
