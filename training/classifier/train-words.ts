import { sigmoid } from '../../src/detectors/shared/logistic.ts'
import { FEATURE_COUNT, scanClauses } from '../../src/models/classifier/clauses.ts'
import {
  featureValue,
  MAX_WINDOW_FEATURES,
  pieceLength,
  WHOLE_CLAUSES,
  type Windowing,
  type WordWeights,
} from '../../src/models/classifier/word-classifier.ts'
import { randomNumbers, shuffled } from './random.ts'

/** The features of some clauses in a row. Those of clause `i` run from `edges[i]` to `edges[i + 1]`. */
export interface Clauses {
  readonly features: Int32Array
  readonly edges: readonly number[]
}

/** A true label says that some window of the text has the property, and a false one that none has. */
export interface WordExample<Head extends string> {
  readonly clauses: Clauses
  /** Which of the classifiers that are trained together it is for. */
  readonly head: Head
  readonly label: boolean
  readonly weight: number
  /** The property runs through the whole text, so any long window shows it. */
  readonly isThroughout?: boolean
}

export interface WordTraining {
  readonly seed: number
  /** The weights are the mean of this many fits, since one alone depends much on the order of its examples. */
  readonly runs?: number
  readonly epochs: number
  readonly rate: number
  /** The share of features that each step leaves out, so that no phrase decides alone. */
  readonly dropout: number
  /** How much the heads learn from each other: 0 for unrelated questions, 1 for one question on different texts. */
  readonly sharing: number
  /** The log odds of words that were never seen. It is fixed, so that everyday words need no weight to outvote it. */
  readonly bias: number
  /** No feature counts against the property by more than this, so adding words does little to hide it. */
  readonly leastWeight: number
  readonly windowing?: Windowing
}

const LONG_WINDOW_FEATURES = 36
const FIRST_SQUARES = 0.02
/** An example that is rightly scored this low teaches nothing, and is looked at in only this share of the epochs. */
const EASY_LOG_ODDS = -6
const EASY_SHARE = 0.15
const MAX_BYTE = 127

/** A text's clauses, in runs of at most `most`. Only one window of an example is learned from at a time. */
export function clausesOf(text: string, most = Infinity): Clauses[] {
  const runs: Clauses[] = []
  let [features, edges]: [number[], number[]] = [[], [0]]
  const finish = (): void => {
    if (features.length > 0) runs.push({ features: Int32Array.from(features), edges })
    ;[features, edges] = [[], [0]]
  }
  scanClauses(text, (_start, _end, found, count) => {
    for (let index = 0; index < count; index++) features.push(found[index] as number)
    if (edges.push(features.length) > most) finish()
  })
  finish()
  return runs
}

/** Logistic regression, by AdaGrad, on each example's best window, which is how a `WordClassifier` is used. */
export function trainWords<Head extends string>(
  examples: readonly WordExample<Head>[],
  heads: readonly Head[],
  training: WordTraining,
): Record<Head, WordWeights> {
  const { seed, runs = 1, bias, windowing } = training
  const fits = Array.from({ length: runs }, (_, run) => fitTables(examples, heads, { ...training, seed: seed + run }))
  const meanOf = (index: number): Float32Array =>
    fits[0][index].map((_, feature) => fits.reduce((sum, tables) => sum + tables[index][feature], 0) / runs)
  return Object.fromEntries(
    heads.map((head, index) => [head, { ...stored(meanOf(index), bias), windowing }]),
  ) as Record<Head, WordWeights>
}

function fitTables<Head extends string>(
  examples: readonly WordExample<Head>[],
  heads: readonly Head[],
  { seed, epochs, rate, dropout, sharing, bias, leastWeight, windowing }: WordTraining,
): Float32Array[] {
  const random = randomNumbers(seed)
  const tables = heads.map(() => new Float32Array(FEATURE_COUNT))
  const squares = new Float32Array(FEATURE_COUNT).fill(FIRST_SQUARES)
  const isEasy = new Uint8Array(examples.length)
  const kept = new Int32Array(MAX_WINDOW_FEATURES)
  const { windowPieces } = windowing ?? WHOLE_CLAUSES
  const pieces = examples.map(({ clauses }) => (windowing ? inPieces(clauses, windowing) : clauses))
  const order = [...examples.keys()]
  for (let epoch = 0; epoch < epochs; epoch++) {
    const pace = rate * (1 - epoch / epochs)
    for (const index of shuffled(order, random)) {
      if (isEasy[index] && random() >= EASY_SHARE) continue
      const { head, label, weight, isThroughout } = examples[index]
      const clauses = pieces[index]
      const own = tables[heads.indexOf(head)]
      const best = bestWindow(clauses, own, windowPieces)
      isEasy[index] = Number(!label && bias + best.score < EASY_LOG_ODDS)
      if (isEasy[index]) continue
      const { from, to } = (isThroughout && random() < 0.5 && anyLongWindow(clauses, windowPieces, random)) || best
      let count = 0
      let sum = 0
      for (let at = from; at < to; at++) {
        if (random() < dropout) continue
        kept[count++] = clauses.features[at]
        sum += own[clauses.features[at]]
      }
      const value = featureValue(to - from) / (1 - dropout)
      const gradient = (Number(label) - sigmoid(bias + sum * value)) * weight * value
      for (let at = 0; at < count; at++) {
        const feature = kept[at]
        squares[feature] += gradient * gradient
        const step = (pace * gradient) / Math.sqrt(squares[feature])
        for (const table of tables)
          table[feature] = Math.max(leastWeight, table[feature] + (table === own ? step : step * sharing))
      }
    }
  }
  return tables
}

function inPieces({ features, edges }: Clauses, windowing: Windowing): Clauses {
  const cuts = [0]
  for (let clause = 1; clause < edges.length; clause++) {
    const [from, to] = [edges[clause - 1], edges[clause]]
    const length = pieceLength(to - from, windowing)
    for (let at = from; at < to; at += length) cuts.push(Math.min(to, at + length))
  }
  return { features, edges: cuts }
}

function bestWindow(
  { features, edges }: Clauses,
  weights: Float32Array,
  most: number,
): { from: number; to: number; score: number } {
  const best = { from: 0, to: 0, score: -Infinity }
  const sums = [0]
  for (let clause = 1, at = 0, sum = 0; clause < edges.length; clause++) {
    const to = edges[clause] as number
    for (; at < to; at++) sum += weights[features[at] as number] as number
    sums.push(sum)
    for (let first = Math.max(0, clause - most); first < clause; first++) {
      const from = edges[first] as number
      const score = (sum - (sums[first] as number)) * featureValue(to - from)
      if (score <= best.score) continue
      best.from = from
      best.to = to
      best.score = score
    }
  }
  return best
}

function anyLongWindow(
  { edges }: Clauses,
  most: number,
  random: () => number,
): { from: number; to: number } | undefined {
  const first = Math.floor(random() * (edges.length - 1))
  const from = edges[first] as number
  const to = edges.slice(first + 1, first + 1 + most).find((edge) => edge - from >= LONG_WINDOW_FEATURES)
  return to === undefined ? undefined : { from, to }
}

function stored(weights: Float32Array, bias: number): WordWeights {
  const scale = Number(
    (weights.reduce((most, weight) => Math.max(most, Math.abs(weight)), 1) / MAX_BYTE).toPrecision(3),
  )
  const bytes = new Int8Array(
    weights.map((weight) => Math.max(-MAX_BYTE, Math.min(MAX_BYTE, Math.round(weight / scale)))),
  )
  return { bias, scale, weights: Buffer.from(bytes.buffer).toString('base64') }
}
