import type { Weights } from '../shared/logistic.ts'
import type { AnswerSignal } from './signals.ts'

/** Printed by `npm run fit:no-answer`. docs/detectors/retrieval_quality.md names the data. */
export const ANSWER_WEIGHTS: Weights<AnswerSignal> = {
  bias: 1.96,
  relevance: -0.51,
  overlap: 2.45,
  terms: -0.8,
  asksValue: 1.42,
  asksExtreme: 1.24,
}
