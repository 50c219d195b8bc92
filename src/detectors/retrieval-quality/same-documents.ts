import { cosine } from '../../models/vectors.ts'
import { fingerprint } from '../../support/hash.ts'
import { excerpt } from '../../support/text.ts'
import type { Problem } from './problem.ts'
import { describe, type Ranking } from './ranking.ts'

/** Queries that are nearer than this may be one question in other words. */
const MAX_QUERY_SIMILARITY = 0.7
const MIN_DOCUMENTS = 2
/** A document that answers in other words is nearer to its query than this. */
const MAX_DOCUMENT_SIMILARITY = 0.6
const CONFIDENCE = 0.7

type Query = Pick<Ranking, 'query' | 'terms' | 'vector'>

/** Notices a retriever that gives the same documents whatever is asked. */
export class SameDocuments {
  readonly #queries = new Map<string, Query>()

  /** Also remembers the ranking's query. */
  async problemOf(ranking: Ranking): Promise<Problem | undefined> {
    const { query, terms, vector, documents } = ranking
    const key = fingerprint(
      documents
        .map(({ content }) => content)
        .sort()
        .join('\n'),
    )
    const other = this.#queries.get(key)
    const current = { query, terms, vector }
    this.#queries.set(key, current)
    if (!other || documents.length < MIN_DOCUMENTS || cosine(vector, other.vector) > MAX_QUERY_SIMILARITY)
      return undefined
    // A small index gives all it has each time, but then it has something on what sets each question apart.
    const isUnmet = (one: Query, than: Query): boolean => {
      const own = one.terms.filter((term) => !than.terms.includes(term))
      return own.length > 0 && !own.some((term) => documents.some((document) => document.terms.has(term)))
    }
    if (!isUnmet(current, other) || !isUnmet(other, current)) return undefined
    const best = await ranking.nearest(MAX_DOCUMENT_SIMILARITY)
    if (best.similarity >= MAX_DOCUMENT_SIMILARITY) return undefined
    return {
      kind: 'coverage_gap',
      severity: 'warning',
      confidence: CONFIDENCE,
      message: `The same documents came back as for "${excerpt(other.query, 100)}", and they address neither query.`,
      advice: 'Check that the query reaches the retriever, and that the whole of each file was indexed.',
      evidence: { other_query: excerpt(other.query), nearest: describe(best) },
    }
  }
}
