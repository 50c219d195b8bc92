import { createHash } from 'node:crypto'
import { probabilityOf, probabilityOfAny, toHundredths, type Weights } from '../../src/detectors/shared/logistic.ts'

export interface Example {
  /** The signals of each of its parts. It has the fault if any part has. */
  readonly parts: readonly Readonly<Record<string, number>>[]
  readonly label: boolean
  readonly slice: string
  /** Examples that share a source stay in one fold. */
  readonly group: string
  readonly weight: number
}

const STEPS = 600
const LEARNING_RATE = 0.3
const PENALTY = 0.03
const MOMENTUM = 0.9
const VARIANCE_DECAY = 0.999
const TINY = 1e-6
const FOLDS = 5

export function predict({ parts }: Example, weights: Weights<string>): number {
  return probabilityOfAny(parts.map((signals) => probabilityOf(signals, weights)))
}

/** Penalised maximum likelihood, by Adam from zero, so the same examples give the same weights. */
export function fitWeights(examples: readonly Example[]): Weights<string> {
  const names = ['bias', ...Object.keys(examples.flatMap(({ parts }) => parts)[0] ?? {})]
  const zeros = () => Object.fromEntries(names.map((name) => [name, 0])) as Record<string, number> & { bias: number }
  const [weights, mean, variance] = [zeros(), zeros(), zeros()]
  for (let step = 1; step <= STEPS; step++) {
    const gradient = zeros()
    for (const example of examples) {
      const any = Math.max(TINY, predict(example, weights))
      const pull = example.weight * (example.label ? -(1 - any) / any : 1)
      for (const signals of example.parts) {
        const slope = pull * probabilityOf(signals, weights)
        for (const name of names) gradient[name] += slope * (signals[name] ?? 1)
      }
    }
    for (const name of names) {
      const slope = gradient[name] + (name === 'bias' ? 0 : PENALTY * weights[name])
      mean[name] = MOMENTUM * mean[name] + (1 - MOMENTUM) * slope
      variance[name] = VARIANCE_DECAY * variance[name] + (1 - VARIANCE_DECAY) * slope ** 2
      const spread = Math.sqrt(variance[name] / (1 - VARIANCE_DECAY ** step)) + TINY
      weights[name] -= (LEARNING_RATE * mean[name]) / spread
    }
  }
  for (const name of names) weights[name] = toHundredths(weights[name])
  return weights
}

export function foldOf({ group }: Pick<Example, 'group'>): string {
  return String(createHash('sha256').update(group).digest().readUInt32BE() % FOLDS)
}

/** For each example, weights that were fitted without its fold. */
export function heldOutWeights<E extends Example>(
  examples: readonly E[],
  fold: (example: E) => string,
): (example: E) => Weights<string> {
  const folds = [...new Set(examples.map(fold))]
  const fitted = folds.map((name) => fitWeights(examples.filter((example) => fold(example) !== name)))
  return (example) => fitted[folds.indexOf(fold(example))]
}
