import type { Weights } from '../shared/logistic.ts'
import type { ClaimSignal } from './signals.ts'

/** Printed by `npm run fit:unsupported`. docs/detectors/hallucination.md names the data. */
export const CLAIM_WEIGHTS: Weights<ClaimSignal> = {
  bias: -2.21,
  novelTerms: 0.39,
  novelShare: 2.55,
  novelRun: 0.56,
  novelName: 0.72,
  nullField: 4.53,
  records: -0.99,
  claims: -1.04,
}
