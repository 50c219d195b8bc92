import {
  FEATURE_BYTES,
  featuresOf,
  type SentenceWeights,
  sentenceFeatureValue,
  softmax,
} from '../../src/models/classifier/sentence-classifier.ts'
import { randomNumbers, shuffled } from './random.ts'

export interface SentenceExample<Label extends string> {
  readonly text: string
  readonly label: Label
  /** The labels that it is told apart from, with its own. */
  readonly among: readonly Label[]
  readonly weight: number
}

export interface SentenceTraining {
  readonly seed: number
  readonly epochs: number
  readonly rate: number
  /** The share of features that each step leaves out, so that no phrase decides alone. */
  readonly dropout: number
  /** So many are kept, those with the greatest weights. */
  readonly features: number
}

const FIRST_SQUARES = 0.03
const NEGLIGIBLE = 0.00002
/** A feature that fewer examples have is chance. */
const MIN_EXAMPLES = 3
const MAX_BYTE = 127

/** Multinomial logistic regression, by AdaGrad. */
export function trainSentences<Label extends string>(
  examples: readonly SentenceExample<Label>[],
  labels: readonly Label[],
  training: SentenceTraining,
): SentenceWeights<Label> {
  const found = examples.map(({ text }) => featuresOf(text))
  const counts = new Map<number, number>()
  for (const features of found) for (const feature of features) counts.set(feature, (counts.get(feature) ?? 0) + 1)
  const known = [...counts].flatMap(([feature, count]) => (count >= MIN_EXAMPLES ? feature : []))
  const offsets = new Map(known.map((feature, index) => [feature, index * labels.length]))
  const rows = examples.map(({ label, among, weight }, index) => ({
    offsets: found[index].flatMap((feature) => offsets.get(feature) ?? []),
    value: sentenceFeatureValue(found[index].length),
    columns: among.map((each) => labels.indexOf(each)),
    right: among.indexOf(label),
    weight,
  }))
  const weights = descend(rows, known.length * labels.length, training)
  const fitted = known.map((feature, index) => {
    const own = weights.subarray(index * labels.length, (index + 1) * labels.length)
    return { feature, own, size: Math.max(...own.map(Math.abs)) }
  })
  const kept = fitted.sort((a, b) => b.size - a.size).slice(0, training.features)
  const scale = Number(((1.01 * kept[0].size) / MAX_BYTE).toPrecision(3))
  const stored = kept.map(({ feature, own }) => {
    const row = Buffer.alloc(FEATURE_BYTES + labels.length)
    row.writeUInt32LE(feature)
    for (const [column, weight] of own.entries()) row.writeInt8(Math.round(weight / scale), FEATURE_BYTES + column)
    return row
  })
  return { labels, scale, rows: Buffer.concat(stored).toString('base64') }
}

interface Row {
  readonly offsets: readonly number[]
  readonly value: number
  readonly columns: readonly number[]
  /** Among the columns. */
  readonly right: number
  readonly weight: number
}

function descend(rows: readonly Row[], size: number, { seed, epochs, rate, dropout }: SentenceTraining): Float32Array {
  const random = randomNumbers(seed)
  const weights = new Float32Array(size)
  const squares = new Float32Array(size).fill(FIRST_SQUARES)
  for (let epoch = 0; epoch < epochs; epoch++) {
    const pace = rate * (1 - epoch / epochs)
    for (const row of shuffled(rows, random)) {
      const kept = row.offsets.filter(() => random() >= dropout)
      const value = row.value / (1 - dropout)
      const scores = row.columns.map(
        (column) => value * kept.reduce((sum, offset) => sum + weights[offset + column], 0),
      )
      for (const [index, probability] of softmax(scores).entries()) {
        const gradient = (Number(index === row.right) - probability) * row.weight * value
        if (Math.abs(gradient) < NEGLIGIBLE) continue
        for (const offset of kept) {
          const at = offset + row.columns[index]
          squares[at] += gradient * gradient
          weights[at] += (pace * gradient) / Math.sqrt(squares[at])
        }
      }
    }
  }
  return weights
}
