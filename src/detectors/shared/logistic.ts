/** A fitted logistic model: one weight for each signal, and a bias. */
export type Weights<Signal extends string> = Readonly<Partial<Record<Signal, number>> & { bias: number }>

export function logOddsOf<Signal extends string>(
  signals: Readonly<Partial<Record<Signal, number>>>,
  weights: Weights<Signal>,
): number {
  let sum: number = weights.bias
  for (const signal of Object.keys(signals) as Signal[]) sum += (signals[signal] ?? 0) * (weights[signal] ?? 0)
  return sum
}

export function sigmoid(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds))
}

export function probabilityOf<Signal extends string>(
  signals: Readonly<Partial<Record<Signal, number>>>,
  weights: Weights<Signal>,
): number {
  return sigmoid(logOddsOf(signals, weights))
}

/** A probability, given a further fact that makes it `odds` times as likely. */
export function withOdds(probability: number, odds: number): number {
  return (odds * probability) / (odds * probability + 1 - probability)
}

/** That at least one of several independent things is so. */
export function probabilityOfAny(probabilities: readonly number[]): number {
  return 1 - probabilities.reduce((none, probability) => none * (1 - probability), 1)
}

/** For evidence and confidence, where more digits would be noise. */
export function toHundredths(value: number): number {
  return Math.round(value * 100) / 100
}

/** The confidence of a finding that something unmeasured throws doubt on. */
export const WEAK_CONFIDENCE = 0.4

/** A warning is more likely right than wrong. */
export function severityAt(confidence: number): 'info' | 'warning' {
  return confidence >= 0.5 ? 'warning' : 'info'
}
