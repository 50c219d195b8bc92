import { staticEmbedding } from '../../models/static/embed.ts'
import type { Models } from '../../models/types.ts'
import { cosine } from '../../models/vectors.ts'
import type { Caches } from '../../support/caches.ts'
import { excerpt } from '../../support/text.ts'
import { shareIn, termsOf } from '../../text/terms.ts'
import type { Json } from '../evidence.ts'
import { toHundredths } from '../shared/logistic.ts'
import { bestPassageOf, bestSectionOf, type Fitting } from './best-passage.ts'
import type { Document } from './problem.ts'

export interface RankedDocument extends Document {
  /** The part of it that is embedded. */
  readonly section: string
  readonly passage: Fitting
  readonly terms: ReadonlySet<string>
  /** The share of the query's terms that it holds. */
  readonly overlap: number
}

/** A document with its cosine by the embedding model. */
export interface Near extends Pick<RankedDocument, 'id' | 'section'> {
  readonly similarity: number
}

/** Where words suggest that no document is near, the model still looks at this many. */
export const LIKELIEST = 3

/**
 * A retrieval, with its documents in the order of how well their words fit the query. The retriever's own order plays
 * no part. Documents are embedded only as a check asks for them.
 */
export class Ranking {
  constructor(
    readonly query: string,
    readonly terms: readonly string[],
    /** The query's static embedding. */
    readonly words: Float32Array,
    readonly vector: Float32Array,
    readonly documents: readonly RankedDocument[],
    private readonly embed: Models['embed'],
  ) {}

  get likeliest(): RankedDocument {
    return this.documents[0] as RankedDocument
  }

  async near({ id, section }: Omit<Near, 'similarity'>, vector = this.vector): Promise<Near> {
    const [own = vector] = await this.embed([section])
    return { id, section, similarity: cosine(vector, own) }
  }

  /** The first document that is near enough to the query, or to `vector`. If none is, the nearest. */
  async nearest(enough: number, vector = this.vector): Promise<Near> {
    let best: Near = { section: '', similarity: Number.NEGATIVE_INFINITY }
    for (const document of this.documents) {
      const near = await this.near(document, vector)
      if (near.similarity > best.similarity) best = near
      if (near.similarity >= enough) break
    }
    return best
  }
}

/** Undefined where no document has any text. */
export async function rank(
  query: string,
  documents: readonly Document[],
  { models, caches }: { readonly models: Pick<Models, 'embed'>; readonly caches: Caches },
): Promise<Ranking | undefined> {
  const terms = [...new Set(termsOf(query))]
  const [vector] = await models.embed([query])
  const wanted = { terms, words: staticEmbedding(query, caches) }
  const ranked = documents
    .filter(({ content }) => content.trim() !== '')
    .map((document): RankedDocument => {
      const section = bestSectionOf(document.content, wanted, caches)
      const own = new Set(termsOf(document.content, caches))
      const passage = bestPassageOf(section, wanted, caches)
      return { ...document, section, passage, terms: own, overlap: shareIn(terms, own) }
    })
    .sort((a, b) => b.passage.fit - a.passage.fit || Number(a.content > b.content) - Number(a.content < b.content))
  return vector && ranked.length > 0 ? new Ranking(query, terms, wanted.words, vector, ranked, models.embed) : undefined
}

/** For evidence. A document is not embedded just to be shown. */
export function describe(document: Near | RankedDocument): Json {
  const id = document.id === undefined ? null : excerpt(document.id)
  if ('passage' in document) return { id, text: excerpt(document.passage.text) }
  return { id, text: excerpt(document.section), similarity: toHundredths(document.similarity) }
}
