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
  /** Log odds that are added to each part whatever the fit. */
  readonly offset?: number
}

const STEPS = 1200
const LEARNING_RATE = 0.1
const MOMENTUM = 0.9
const VARIANCE_DECAY = 0.99
const TINY = 1e-6
const FOLDS = 5

export function predict({ parts }: Example, weights: Weights<string>): number {
  return probabilityOfAny(parts.map((signals) => probabilityOf(signals, weights)))
}

/** Maximum likelihood by Adam, so the same examples give the same weights. The penalty draws them towards `prior`. */
export function fitWeights(
  examples: readonly Omit<Example, 'slice' | 'group'>[],
  penalty: number,
  prior: Weights<string> = { bias: 0 },
): Weights<string> {
  const names = ['bias', ...Object.keys(examples.flatMap(({ parts }) => parts)[0] ?? {})]
  const rows = examples.map(({ parts }) =>
    parts.map((signals) => Float64Array.from(names, (name) => signals[name] ?? 1)),
  )
  const start = Float64Array.from(names, (name) => prior[name] ?? 0)
  const weights = start.slice()
  const [mean, variance] = [0, 0].map(() => new Float64Array(names.length))
  const probabilityAt = (row: Float64Array, offset: number): number => {
    let sum = offset
    for (let index = 0; index < row.length; index++) sum += row[index] * weights[index]
    return 1 / (1 + Math.exp(-sum))
  }
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((weight, index) => (index === 0 ? 0 : penalty * (weight - start[index])))
    examples.forEach(({ label, weight, offset = 0 }, example) => {
      const probabilities = rows[example].map((row) => probabilityAt(row, offset))
      const any = Math.max(TINY, probabilityOfAny(probabilities))
      const pull = weight * (label ? -(1 - any) / any : 1)
      rows[example].forEach((row, part) => {
        for (let index = 0; index < row.length; index++) gradient[index] += pull * probabilities[part] * row[index]
      })
    })
    gradient.forEach((slope, index) => {
      mean[index] = MOMENTUM * mean[index] + (1 - MOMENTUM) * slope
      variance[index] = VARIANCE_DECAY * variance[index] + (1 - VARIANCE_DECAY) * slope ** 2
      const spread = Math.sqrt(variance[index] / (1 - VARIANCE_DECAY ** step)) + TINY
      weights[index] -= (LEARNING_RATE * mean[index]) / spread
    })
  }
  return Object.fromEntries(names.map((name, index) => [name, toHundredths(weights[index])])) as Weights<string>
}

export function foldOf({ group }: Pick<Example, 'group'>): string {
  return String(createHash('sha256').update(group).digest().readUInt32BE() % FOLDS)
}

/** For each example, weights that were fitted without its fold. */
export function heldOutWeights<E extends Example>(
  examples: readonly E[],
  fold: (example: E) => string,
  penalty: number,
): (example: E) => Weights<string> {
  const folds = [...new Set(examples.map(fold))]
  const fitted = folds.map((name) =>
    fitWeights(
      examples.filter((example) => fold(example) !== name),
      penalty,
    ),
  )
  return (example) => fitted[folds.indexOf(fold(example))]
}
