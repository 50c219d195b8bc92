import { MAX_FEATURES, scanClauses } from './clauses.ts'

/** One logistic model over the features of `scanClauses`, as it is stored. */
export interface WordWeights {
  readonly bias: number
  /** What one unit of a stored weight is worth. */
  readonly scale: number
  /** One signed byte for each feature, in base64. */
  readonly weights: string
  /** Whole clauses, if not given. */
  readonly windowing?: Windowing
}

/** A long clause can be scored in pieces, so that a few telling words are not thinned out by the rest of it. */
export interface Windowing {
  /** The most features in one piece. A word has three or four. */
  readonly pieceFeatures: number
  /** The most pieces in one window. Together they may have no more features than three whole clauses. */
  readonly windowPieces: number
}

/** One clause, or a few in a row. It reaches to their ends, even where only some of their pieces were scored. */
export interface Window {
  readonly start: number
  readonly end: number
  readonly words: number
  readonly logOdds: number
}

export const WHOLE_CLAUSES: Windowing = { pieceFeatures: MAX_FEATURES, windowPieces: 3 }
export const MAX_WINDOW_FEATURES = WHOLE_CLAUSES.windowPieces * MAX_FEATURES
/** Keeps a clause of two words from scoring as a whole sentence can. */
const LENGTH_PRIOR = 16
/** A little over a square root, so that a long window does not win by its length. */
const DAMPING = 0.62
const SCALE = 1.68
const FEATURE_VALUES = Float64Array.from(
  { length: MAX_WINDOW_FEATURES + 1 },
  (_, count) => SCALE / (count + LENGTH_PRIOR) ** DAMPING,
)

/** What each feature's weight is multiplied by in a window that has this many. */
export function featureValue(count: number): number {
  return FEATURE_VALUES[count] as number
}

/** The length of the pieces, as equal as can be, into which a clause with this many features is cut. */
export function pieceLength(count: number, { pieceFeatures }: Windowing): number {
  return Math.ceil(count / Math.ceil(count / pieceFeatures))
}

interface ScoredPiece {
  readonly hash: number
  /** Where its clause starts, and how many words the text has before that. */
  readonly start: number
  readonly wordsBefore: number
  readonly sum: number
  readonly count: number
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
   * The windows that score `least` or more, in the order of their ends. One of several pieces is given only if it
   * beats every window inside it, so a clause is not blamed for its neighbour.
   */
  windowsIn(text: string, least: number): Window[] {
    this.#weights ??= new Int8Array(Buffer.from(this.#stored.weights, 'base64'))
    const weights = this.#weights
    const { bias, scale, windowing = WHOLE_CLAUSES } = this.#stored
    const windows: Window[] = []
    const recent: ScoredPiece[] = []
    let wordsRead = 0
    const scoreWindowsTo = (end: number): void => {
      const total = { sum: 0, count: 0, best: -Infinity }
      for (const first of recent) {
        total.sum += first.sum
        total.count += first.count
        const logOdds = bias + scale * total.sum * featureValue(total.count)
        const inside = Math.max(total.best, first.best)
        if (logOdds >= least && logOdds > inside)
          windows.push({ start: first.start, end, words: wordsRead - first.wordsBefore, logOdds })
        total.best = first.best = Math.max(inside, logOdds)
      }
    }
    scanClauses(text, (start, end, features, count, words) => {
      const wordsBefore = wordsRead
      const length = pieceLength(count, windowing)
      wordsRead += words
      for (let from = 0; from < count; from += length) {
        const to = Math.min(count, from + length)
        let sum = 0
        let hash = 0
        for (let index = from; index < to; index++) {
          sum += weights[features[index] as number] as number
          hash ^= features[index] as number
        }
        // A log that repeats a line says no more by it.
        if (recent.some((piece) => piece.hash === hash)) continue
        if (
          recent.unshift({ start, wordsBefore, hash, sum, count: to - from, best: -Infinity }) > windowing.windowPieces
        )
          recent.pop()
        scoreWindowsTo(end)
      }
    })
    return windows
  }
}
