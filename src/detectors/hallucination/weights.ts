import type { Weights } from '../shared/logistic.ts'
import type { ClaimSignal } from './signals.ts'

/** Printed by `npm run fit:unsupported`. docs/detectors/hallucination.md names the data. */
export const CLAIM_WEIGHTS: Weights<ClaimSignal> = {
  bias: -2.82,
  novelTerms: 0.69,
  novelShare: 1.93,
  novelRun: 0.73,
  novelName: 0.51,
  nullField: 3.87,
  records: -1.07,
  claims: -0.87,
}
