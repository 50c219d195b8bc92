/** A logistic model over a text's embedding. `training/classifier` fits one. */
export interface VectorWeights {
  readonly bias: number
  readonly weights: readonly number[]
}

export function logOddsOfVector(vector: Float32Array, { bias, weights }: VectorWeights): number {
  return vector.reduce((sum, value, index) => sum + value * (weights[index] ?? 0), bias)
}
