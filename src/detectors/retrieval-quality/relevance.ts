import { plural, squeeze } from '../../support/text.ts'
import type { RetrievalOptions } from './options.ts'
import { type Problem, WEAK } from './problem.ts'
import { describe, LIKELIEST, type Near, type RankedDocument, type Ranking } from './ranking.ts'

/** A document with this share of the query's terms bears on it whatever its cosine, as tables and code often do. */
const RELEVANT_OVERLAP = 0.6
/** The static cosine settles a document where it is this far above `min_similarity`, or below `MAX_FAR_KINSHIP`. */
const NEAR_MARGIN = 0.2
const MAX_FAR_KINSHIP = 0.2
/** A passage's cosine this near to `min_similarity` does not speak for its document. */
const DOUBT = 0.07
/** "Thanks" and "yes, that one" match nothing, and need not. */
const MIN_QUERY_TERMS = 2
const MIN_DOCUMENTS = 3
/** A retriever that always returns k documents pads with near misses. A mean under this share of the bar is not near. */
const FAR_OFF = 0.4
const CONFIDENCE = { irrelevant: 0.9, lowPrecision: 0.7 }

export interface Bar extends Pick<RetrievalOptions, 'min_similarity' | 'min_precision'> {
  /** Static embeddings know no other language. */
  readonly isInEnglish: boolean
}

export async function irrelevantProblem(ranking: Ranking, bar: Bar): Promise<Problem | undefined> {
  const { terms, documents } = ranking
  if (documents.some((document) => isNearByWords(document, bar))) return undefined
  const read: Near[] = []
  for (const document of documents.filter((each, index) => index < LIKELIEST || !isFarByWords(each, bar))) {
    const near = await nearnessOf(document, ranking, bar)
    if (near.similarity >= bar.min_similarity) return undefined
    read.push(near)
  }
  const nearest = read.reduce((best, other) => (other.similarity > best.similarity ? other : best))
  return {
    kind: 'irrelevant',
    ...(terms.length < MIN_QUERY_TERMS ? WEAK : { severity: 'warning', confidence: CONFIDENCE.irrelevant }),
    message: `Of ${plural(documents.length, 'document')} retrieved, none bears on the query.`,
    evidence: { documents: documents.length, nearest: describe(nearest) },
  }
}

export async function lowPrecisionProblem(ranking: Ranking, bar: Bar): Promise<Problem | undefined> {
  const { documents } = ranking
  if (documents.length < MIN_DOCUMENTS) return undefined
  const distinct = new Set<string>()
  const others: Near[] = []
  const settled = documents.filter((document) => isNearByWords(document, bar))
  for (const document of new Set([...settled, ...documents])) {
    const near = settled.includes(document) ? undefined : await nearnessOf(document, ranking, bar)
    if (near && near.similarity < bar.min_similarity) others.push(near)
    else distinct.add(squeeze(document.content))
    if (distinct.size / documents.length >= bar.min_precision) return undefined
  }
  const relevant = distinct.size
  if (relevant === 0) return undefined
  const copies = documents.length - others.length - relevant
  const evidence = { documents: documents.length, relevant, nearest: describe(ranking.likeliest) }
  if (copies > others.length) {
    const message = `Of ${documents.length} documents retrieved, ${copies} are copies of another.`
    const advice = 'Remove the duplicate chunks from the index. A file may have been added more than once.'
    return { kind: 'low_precision', ...WEAK, message, advice, evidence }
  }
  const mean = others.reduce((sum, { similarity }) => sum + similarity, 0) / others.length
  const areFarOff = mean < bar.min_similarity * FAR_OFF
  const farthest = others.reduce((far, other) => (other.similarity < far.similarity ? other : far))
  return {
    kind: 'low_precision',
    ...(areFarOff ? { severity: 'warning', confidence: CONFIDENCE.lowPrecision } : WEAK),
    message: `Of ${documents.length} documents retrieved, ${others.length} do not bear on the query.`,
    evidence: { ...evidence, farthest: describe(farthest) },
  }
}

/** By its best passage, and by all of it only where that leaves doubt. */
async function nearnessOf(document: RankedDocument, ranking: Ranking, bar: Bar): Promise<Near> {
  const near = bar.isInEnglish && (await ranking.near({ id: document.id, section: document.passage.text }))
  return near && Math.abs(near.similarity - bar.min_similarity) > DOUBT ? near : ranking.near(document)
}

function isNearByWords({ overlap, passage }: RankedDocument, { min_similarity, isInEnglish }: Bar): boolean {
  return overlap >= RELEVANT_OVERLAP || (isInEnglish && overlap > 0 && passage.kinship >= min_similarity + NEAR_MARGIN)
}

function isFarByWords({ overlap, passage }: RankedDocument, { min_similarity, isInEnglish }: Bar): boolean {
  return isInEnglish && overlap === 0 && passage.kinship < Math.min(MAX_FAR_KINSHIP, min_similarity)
}
