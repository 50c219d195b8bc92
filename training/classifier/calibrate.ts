import { logOddsOf, sigmoid, toHundredths, type Weights } from '../../src/detectors/shared/logistic.ts'

export interface Scored<Feature extends string> {
  readonly features: Readonly<Partial<Record<Feature, number>>>
  /** Log odds that are added to it whatever the fit. */
  readonly offset: number
  readonly label: boolean
  readonly weight: number
}

const ROUNDS = 25
const MAX_STEP = 0.5

/**
 * Turns a few scores into a probability, by logistic regression. Give it scores from models that had not seen the
 * examples. Each weight is drawn towards `prior`, as by `strength` examples, and none but the bias falls below zero.
 */
export function calibrate<Feature extends string>(
  examples: readonly Scored<Feature>[],
  prior: Weights<Feature>,
  strength: number,
): Weights<Feature> {
  const weights: Record<string, number> & { bias: number } = { ...prior }
  const start: Record<string, number> = prior
  for (let round = 0; round < ROUNDS; round++) {
    for (const name of Object.keys(prior)) {
      let curvature = name === 'bias' ? 0.1 : strength
      let slope = curvature * (weights[name] - start[name])
      for (const { features, offset, label, weight } of examples) {
        const value = name === 'bias' ? 1 : (features[name as Feature] ?? 0)
        const probability = sigmoid(logOddsOf(features, weights) + offset)
        slope += weight * value * (probability - Number(label))
        curvature += weight * value * value * probability * (1 - probability)
      }
      const moved = weights[name] - Math.max(-MAX_STEP, Math.min(MAX_STEP, slope / curvature))
      weights[name] = name === 'bias' ? moved : Math.max(0, moved)
    }
  }
  for (const name of Object.keys(weights)) weights[name] = toHundredths(weights[name])
  return weights as Weights<Feature>
}
