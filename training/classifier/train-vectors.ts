import { sigmoid } from '../../src/detectors/shared/logistic.ts'
import type { VectorWeights } from '../../src/models/classifier/vector-classifier.ts'
import { randomNumbers, shuffled } from './random.ts'

export interface VectorExample<Head extends string> {
  readonly vector: Float32Array
  readonly head: Head
  readonly label: boolean
  readonly weight: number
}

export interface VectorTraining {
  readonly seed: number
  readonly epochs: number
  readonly rate: number
  /** The share by which the weights shrink in each epoch. */
  readonly decay: number
  /** As in `WordTraining`. */
  readonly sharing: number
}

/** Logistic regression on embeddings, by stochastic gradient descent. */
export function trainVectors<Head extends string>(
  examples: readonly VectorExample<Head>[],
  heads: readonly Head[],
  { seed, epochs, rate, decay, sharing }: VectorTraining,
): Record<Head, VectorWeights> {
  const random = randomNumbers(seed)
  const width = examples[0]?.vector.length ?? 0
  const shared = new Float64Array(width)
  const models = new Map(heads.map((head) => [head, { bias: 0, own: new Float64Array(width) }]))
  for (let epoch = 0; epoch < epochs; epoch++) {
    const pace = rate * (1 - epoch / epochs) ** 2
    for (const weights of [shared, ...[...models.values()].map(({ own }) => own)])
      for (let index = 0; index < width; index++) weights[index] *= 1 - (decay * pace) / rate
    for (const { vector, head, label, weight } of shuffled(examples, random)) {
      const model = models.get(head) as { bias: number; own: Float64Array }
      const { own } = model
      let logOdds = model.bias
      for (let index = 0; index < width; index++) logOdds += vector[index] * (shared[index] + own[index])
      const step = pace * weight * (Number(label) - sigmoid(logOdds))
      model.bias += step / 10
      for (let index = 0; index < width; index++) {
        own[index] += step * vector[index] * (1 - sharing / 2)
        shared[index] += (step * vector[index] * sharing) / 2
      }
    }
  }
  const round = (value: number): number => Number(value.toFixed(3))
  const entries = [...models].map(([head, { bias, own }]) => [
    head,
    { bias: round(bias), weights: Array.from(own, (value, index) => round(value + shared[index])) },
  ])
  return Object.fromEntries(entries)
}
