import type { Models } from '../../models/types.ts'
import { excerpt } from '../../support/text.ts'
import { shareIn, termsOf } from '../../text/terms.ts'
import type { RetrievalOptions } from './options.ts'
import { type Problem, WEAK } from './problem.ts'
import { describe, type Ranking } from './ranking.ts'

const PART_BREAK = /[,;?] | (?:and|as well as|vs\.?) /i
/** With more parts it is a message, of which not every clause asks for something. */
const MAX_PARTS = 4
const MIN_PART_TERMS = 2
const MIN_SHARED_TERMS = 0.5
/** "Hi there", "I am moving house" and the name of a site to search ask for nothing. */
const ASIDE = /^(?:i|we|my|hi|hello|thanks?|please|if)\b|^[\w-]+\.[\w.]+$/i
const CONFIDENCE = 0.7

/** A part of the query that no document addresses, in words or in meaning. */
export async function missingPartProblem(
  ranking: Ranking,
  options: RetrievalOptions,
  models: Models,
): Promise<Problem | undefined> {
  const { query, documents } = ranking
  const parts = query.split(PART_BREAK).map((part) => part.trim())
  if (parts.length < 2 || parts.length > MAX_PARTS) return undefined
  const retrieved = { has: (term: string) => documents.some(({ terms }) => terms.has(term)) }
  for (const part of parts.filter((each) => !ASIDE.test(each))) {
    const terms = termsOf(part)
    if (terms.length === 0 || shareIn(terms, retrieved) >= MIN_SHARED_TERMS) continue
    const [vector] = await models.embed([part])
    const closest = await ranking.nearest(options.min_similarity, vector)
    if (closest.similarity >= options.min_similarity) continue
    const isFirm = terms.length >= MIN_PART_TERMS && shareIn(terms, retrieved) === 0
    return {
      kind: 'coverage_gap',
      ...(isFirm ? { severity: 'warning', confidence: CONFIDENCE } : WEAK),
      message: `No document addresses this part of the query: "${excerpt(part)}".`,
      evidence: { part: excerpt(part), nearest: describe(closest) },
    }
  }
  return undefined
}
