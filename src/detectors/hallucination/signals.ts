import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'

export type SupportSignal = 'novelShare'

export interface ReadClaim {
  readonly claim: Claim
  /** Its terms that no source holds. */
  readonly novel: readonly string[]
  /** Their weights, summed. */
  readonly novelty: number
  /** That, as a share of the weight of all its terms. */
  readonly share: number
}

/** In how many of the fit's sources a sound claim used this term although the source did not. */
export type HarmlessUses = (term: string) => number

/** A term with this many harmless uses counts half. */
const USES_AT_HALF_WEIGHT = 3
/** Turning records into prose takes words of one's own. */
const RECORDS_DISCOUNT = 0.6

/** Words such as "overall" and "according" need no source, so each term weighs by how seldom it is harmless. */
export function readClaims(answer: Answer, harmlessUses: HarmlessUses): ReadClaim[] {
  const sources = answer.sources()
  const weightOf = (terms: readonly string[]): number =>
    terms.reduce((sum, term) => sum + 1 / (1 + harmlessUses(term) / USES_AT_HALF_WEIGHT), 0)
  return answer.claims
    .filter(({ isStatement }) => isStatement)
    .map((claim) => {
      const terms = [...new Set(claim.terms)]
      const novel = terms.filter((term) => !sources.has(term))
      const novelty = weightOf(novel)
      return { claim, novel, novelty, share: novelty / Math.max(1, weightOf(terms)) }
    })
}

/** What speaks for an answer going beyond its sources. */
export function supportSignalsOf(answer: Answer, claims: readonly ReadClaim[]): Record<SupportSignal, number> {
  const discount = answer.sources().hasRecords ? RECORDS_DISCOUNT : 1
  return {
    novelShare: (discount * claims.reduce((sum, { share }) => sum + share, 0)) / Math.max(1, claims.length),
  }
}

const MIN_NOVEL_TERMS = 2

/** Whether there is enough against a claim to show it to anyone. */
export function isSuspect({ novel }: ReadClaim): boolean {
  return novel.length >= MIN_NOVEL_TERMS
}
