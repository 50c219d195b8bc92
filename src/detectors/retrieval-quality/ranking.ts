import type { Models } from '../../models/types.ts'
import { nearest } from '../../models/vectors.ts'
import type { Caches } from '../../support/caches.ts'
import { excerpt } from '../../support/text.ts'
import { splitParagraphs } from '../../text/sentences.ts'
import { shareIn, termsOf } from '../../text/terms.ts'
import type { Json } from '../evidence.ts'
import { toHundredths } from '../shared/logistic.ts'
import type { Document } from './problem.ts'

export interface RankedDocument extends Document {
  /** The part of it that is nearest to the query: all of it, unless it is long. */
  readonly passage: string
  readonly vector: Float32Array
  readonly similarity: number
  readonly terms: ReadonlySet<string>
  /** The share of the query's terms that it holds. */
  readonly overlap: number
}

/** A retrieval, with its documents from the nearest to the farthest. The retriever's own order plays no part. */
export interface Ranking {
  readonly query: string
  readonly terms: readonly string[]
  readonly vector: Float32Array
  readonly documents: readonly RankedDocument[]
  readonly best: RankedDocument
}

const PASSAGE_LENGTH = 1500
/** Of a long document, the passages that share most words with the query are embedded. */
const PASSAGES_PER_DOCUMENT = 3

export async function rank(
  query: string,
  documents: readonly Document[],
  { models, caches }: { readonly models: Pick<Models, 'embed'>; readonly caches: Caches },
): Promise<Ranking | undefined> {
  const terms = [...new Set(termsOf(query))]
  const [vector] = await models.embed([query])
  if (!vector) return undefined
  const judged = await Promise.all(
    documents.map(async (document): Promise<RankedDocument | undefined> => {
      const passages = bestPartsOf(document.content, terms, caches)
      const vectors = await models.embed(passages)
      const { index = 0, similarity = 0 } = nearest(vector, vectors) ?? {}
      const [passage, passageVector] = [passages[index], vectors[index]]
      if (!passage?.trim() || !passageVector) return undefined
      const own = new Set(termsOf(document.content, caches))
      return { ...document, passage, vector: passageVector, similarity, terms: own, overlap: shareIn(terms, own) }
    }),
  )
  const ranked = judged.filter((document) => document !== undefined).sort((a, b) => b.similarity - a.similarity)
  const [best] = ranked
  return best && { query, terms, vector, documents: ranked, best }
}

export function describe({ id, passage, similarity }: Pick<RankedDocument, 'id' | 'passage' | 'similarity'>): Json {
  return { id: id === undefined ? null : excerpt(id), text: excerpt(passage), similarity: toHundredths(similarity) }
}

function bestPartsOf(content: string, terms: readonly string[], caches: Caches): string[] {
  if (content.length <= PASSAGE_LENGTH) return [content]
  const passages: string[] = []
  let start = 0
  let end = 0
  for (const paragraph of splitParagraphs(content)) {
    if (paragraph.end - start > PASSAGE_LENGTH && end > start) {
      passages.push(content.slice(start, end))
      start = paragraph.start
    }
    end = paragraph.end
  }
  passages.push(content.slice(start, end))
  return passages
    .map((passage) => ({ passage, overlap: shareIn(terms, new Set(termsOf(passage, caches))) }))
    .sort((a, b) => b.overlap - a.overlap)
    .slice(0, PASSAGES_PER_DOCUMENT)
    .map(({ passage }) => passage.slice(0, PASSAGE_LENGTH))
}
