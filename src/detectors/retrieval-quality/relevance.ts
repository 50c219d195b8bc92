import { plural, squeeze } from '../../support/text.ts'
import type { RetrievalOptions } from './options.ts'
import { type Problem, WEAK } from './problem.ts'
import { describe, type RankedDocument, type Ranking } from './ranking.ts'

/** A document with this share of the query's terms bears on it whatever its cosine, as tables and code often do. */
const RELEVANT_OVERLAP = 0.6
/** "Thanks" and "yes, that one" match nothing, and need not. */
const MIN_QUERY_TERMS = 2
const MIN_DOCUMENTS = 3
/** A retriever that always returns k documents pads with near misses. A mean under this share of the bar is not near. */
const FAR_OFF = 0.4
const CONFIDENCE = { irrelevant: 0.9, lowPrecision: 0.7 }

export function irrelevantProblem({ terms, documents, best }: Ranking, options: RetrievalOptions): Problem | undefined {
  if (documents.some((document) => isRelevant(document, options))) return undefined
  return {
    kind: 'irrelevant',
    ...(terms.length < MIN_QUERY_TERMS ? WEAK : { severity: 'warning', confidence: CONFIDENCE.irrelevant }),
    message: `Of ${plural(documents.length, 'document')} retrieved, none bears on the query.`,
    evidence: { documents: documents.length, nearest: describe(best) },
  }
}

export function lowPrecisionProblem({ documents, best }: Ranking, options: RetrievalOptions): Problem | undefined {
  const others = documents.filter((document) => !isRelevant(document, options))
  const copies =
    documents.length - others.length - distinctOf(documents.filter((document) => !others.includes(document)))
  const relevant = documents.length - others.length - copies
  if (documents.length < MIN_DOCUMENTS || relevant === 0) return undefined
  if (relevant / documents.length >= options.min_precision) return undefined
  if (copies > others.length) {
    const message = `Of ${documents.length} documents retrieved, ${copies} are copies of another.`
    const advice = 'Remove the duplicate chunks from the index. A file may have been added more than once.'
    return {
      kind: 'low_precision',
      ...WEAK,
      message,
      advice,
      evidence: { documents: documents.length, relevant, nearest: describe(best) },
    }
  }
  const mean = others.reduce((sum, { similarity }) => sum + similarity, 0) / others.length
  const areFarOff = mean < options.min_similarity * FAR_OFF
  return {
    kind: 'low_precision',
    ...(areFarOff ? { severity: 'warning', confidence: CONFIDENCE.lowPrecision } : WEAK),
    message: `Of ${documents.length} documents retrieved, ${others.length} do not bear on the query.`,
    evidence: {
      documents: documents.length,
      relevant,
      nearest: describe(best),
      farthest: describe(others.at(-1) ?? best),
    },
  }
}

function distinctOf(documents: readonly RankedDocument[]): number {
  return new Set(documents.map(({ content }) => squeeze(content))).size
}

function isRelevant({ similarity, overlap }: RankedDocument, { min_similarity }: RetrievalOptions): boolean {
  return similarity >= min_similarity || overlap >= RELEVANT_OVERLAP
}
