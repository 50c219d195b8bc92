import type { Weights } from '../shared/logistic.ts'
import type { ClaimSignal } from './signals.ts'

/** Printed by `npm run fit:unsupported`. docs/detectors/hallucination.md names the data. */
export const CLAIM_WEIGHTS: Weights<ClaimSignal> = {
  bias: -2.23,
  novelTerms: 0.41,
  novelShare: 2.46,
  novelRun: 0.56,
  novelName: 0.72,
  nullField: 4.53,
  records: -0.98,
  claims: -1.03,
}
