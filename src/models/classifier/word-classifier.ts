import { MAX_FEATURES, scanClauses } from './clauses.ts'

/** One logistic model over the features of `scanClauses`, as it is stored. */
export interface WordWeights {
  readonly bias: number
  /** What one unit of a stored weight is worth. */
  readonly scale: number
  /** One signed byte for each feature, in base64. */
  readonly weights: string
}

/** One clause, or a few in a row. */
export interface Window {
  readonly start: number
  readonly end: number
  readonly words: number
  readonly logOdds: number
}

export const MAX_WINDOW_CLAUSES = 3
/** Keeps a clause of two words from scoring as a whole sentence can. */
const LENGTH_PRIOR = 16
/** A little over a square root, so that a long window does not win by its length. */
const DAMPING = 0.62
const SCALE = 1.68
const FEATURE_VALUES = Float64Array.from(
  { length: MAX_WINDOW_CLAUSES * MAX_FEATURES + 1 },
  (_, count) => SCALE / (count + LENGTH_PRIOR) ** DAMPING,
)

/** What each feature's weight is multiplied by in a window that has this many. */
export function featureValue(count: number): number {
  return FEATURE_VALUES[count] as number
}

interface ScoredClause {
  readonly start: number
  readonly sum: number
  readonly count: number
  readonly words: number
  /** The best score so far of a window that starts here. */
  best: number
}

/** Scores every part of a text by its words, in linear time. `training/classifier` fits one. */
export class WordClassifier {
  readonly #stored: WordWeights
  #weights: Int8Array | undefined

  constructor(stored: WordWeights) {
    this.#stored = stored
  }

  /**
   * The windows that score `least` or more, in the order of their ends. One of several clauses is given only if it
   * beats every window inside it, so a clause is not blamed for its neighbour.
   */
  windowsIn(text: string, least: number): Window[] {
    this.#weights ??= new Int8Array(Buffer.from(this.#stored.weights, 'base64'))
    const weights = this.#weights
    const { bias, scale } = this.#stored
    const windows: Window[] = []
    const recent: ScoredClause[] = []
    scanClauses(text, (start, end, features, count, words) => {
      let sum = 0
      for (let index = 0; index < count; index++) sum += weights[features[index] as number] as number
      if (recent.unshift({ start, sum, count, words, best: -Infinity }) > MAX_WINDOW_CLAUSES) recent.pop()
      const total = { sum: 0, count: 0, words: 0, best: -Infinity }
      for (const first of recent) {
        total.sum += first.sum
        total.count += first.count
        total.words += first.words
        const logOdds = bias + scale * total.sum * featureValue(total.count)
        const inside = Math.max(total.best, first.best)
        if (logOdds >= least && logOdds > inside) windows.push({ start: first.start, end, words: total.words, logOdds })
        total.best = first.best = Math.max(inside, logOdds)
      }
    })
    return windows
  }
}
