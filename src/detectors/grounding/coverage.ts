import { excerpt } from '../../support/text.ts'
import { shareIn } from '../../text/terms.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Fault } from '../shared/sources/faults.ts'
import type { GroundingOptions } from './options.ts'

/** A claim maps to the sources when they hold at least this share of its terms. */
const MIN_SHARED_TERMS = 0.5
const MIN_CLAIM_TERMS = 3

/** Where too few of an answer's claims map to a source, a fault for each that does not. */
export function coverageFaults(answer: Answer, options: GroundingOptions): Fault[] {
  const claims = answer.claims.filter(({ isStatement, terms }) => isStatement && terms.length >= MIN_CLAIM_TERMS)
  if (claims.length < options.min_claims) return []
  const sources = answer.sources()
  const unmapped = claims.filter(({ terms }) => shareIn(terms, sources) < MIN_SHARED_TERMS)
  const mapped = claims.length - unmapped.length
  if (mapped / claims.length >= options.min_coverage) return []
  return unmapped.map((claim) => ({
    kind: 'coverage',
    claim,
    message: `${mapped} of the answer's ${claims.length} claims can be traced to a source. "${excerpt(claim.text, 80)}" cannot.`,
    basis: 'few_claims_mapped',
    details: { claims: claims.length, mapped_claims: mapped },
  }))
}
