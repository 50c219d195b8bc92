import fc from 'fast-check'
import type { Trajectory } from '../../src/models/trajectory/trajectory.ts'
import type { Match } from '../../src/models/trajectory/types.ts'
import type { Models } from '../../src/models/types.ts'
import { Random } from '../fuzz/random.ts'

export function unit(values: readonly number[]): Float32Array {
  const length = Math.hypot(...values)
  return Float32Array.from(values, (value) => value / length)
}

/** Uniform in [0, 1), and the same for the same seed. */
export function seededRandom(seed: number): () => number {
  const random = new Random(seed)
  return () => random.below(2 ** 32) / 2 ** 32
}

/** Unit vectors of which many lie near an earlier one, at all sorts of distances, and some on it. */
export function walk(seed: number, steps: number, dimensions: number): Float32Array[] {
  const random = seededRandom(seed)
  const vectors: Float32Array[] = []
  while (vectors.length < steps) {
    const noise = unit(Array.from({ length: dimensions }, () => random() - 0.5))
    const earlier = random() < 0.6 ? vectors[Math.floor(random() * vectors.length)] : undefined
    const spread = Math.max(0, random() * 1.2 - 0.1)
    vectors.push(earlier ? unit(Array.from(earlier, (value, index) => value + spread * noise[index])) : noise)
  }
  return vectors
}

/** Each text is the index of its vector. */
export function modelsOver(vectors: readonly Float32Array[]): Models {
  return { embeddingModel: 'listed', embed: async (texts) => texts.map((text) => vectors[Number(text)]) } as Models
}

export function bruteForce(vectors: readonly Float32Array[], epsilon: number): (Match | undefined)[] {
  return vectors.map((vector, own) => {
    let best: Match | undefined
    for (const [step, earlier] of vectors.slice(0, own).entries()) {
      const distance =
        vector.reduce((sum, value, index) => sum + (value - earlier[index]) * (value - earlier[index]), 0) / 2
      if (distance <= epsilon && distance < (best?.distance ?? Number.POSITIVE_INFINITY)) best = { step, distance }
    }
    return best
  })
}

export const walks = (maxSteps: number) =>
  fc.record({
    seed: fc.nat(),
    steps: fc.integer({ min: 2, max: maxSteps }),
    dimensions: fc.constantFrom(3, 16, 50, 384),
    epsilon: fc.constantFrom(0.02, 0.1, 0.25, 0.6),
    perSpan: fc.integer({ min: 1, max: maxSteps }),
  })

/** Gives `steps` texts to a trajectory, `perSpan` at a time. */
export async function matchesOf(
  trajectory: Trajectory,
  steps: number,
  perSpan: number,
): Promise<(Match | undefined)[]> {
  const matches: (Match | undefined)[] = []
  for (let start = 0; start < steps; start += perSpan) {
    const texts = Array.from({ length: Math.min(perSpan, steps - start) }, (_, index) => String(start + index))
    for (const { match } of await trajectory.add(`span-${start}`, texts)) matches.push(match)
  }
  return matches
}
