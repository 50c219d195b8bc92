import { staticEmbedding } from '../../models/static/embed.ts'
import { cosine } from '../../models/vectors.ts'
import { type Caches, perObject } from '../../support/caches.ts'
import { excerpt } from '../../support/text.ts'
import type { ModelContext } from '../detector.ts'
import type { RetrievalOptions } from './options.ts'
import type { Document, Problem } from './problem.ts'
import { describe, LIKELIEST, type Near, type Ranking } from './ranking.ts'

interface Listed extends Document {
  readonly vector: Float32Array
}

interface Remembered extends Omit<Near, 'similarity'> {
  /** Its static embedding. */
  readonly words: Float32Array
}

const MAX_REMEMBERED = 500
const MIN_SIMILARITY = 0.5
const CONFIDENCE = 0.75

/** Embedded once for all runs, since a catalogue can be large. */
const embeddedCatalogue = perObject((_listed: object): { candidates?: readonly Listed[] } => ({}))

/** Knows the documents that a retrieval could have returned: the user's catalogue, and those retrieved before. */
export class KnownDocuments {
  readonly #earlier = new Map<string, Remembered>()

  constructor(private readonly caches: Caches) {}

  /** Also remembers the ranking's documents. */
  async missingProblem(
    ranking: Ranking,
    catalogue: readonly Listed[],
    options: RetrievalOptions,
  ): Promise<Problem | undefined> {
    const { documents } = ranking
    // A retriever's ids may be mere positions, so only a catalogue's are trusted.
    const isReturned = ({ id, section }: Near): boolean =>
      documents.some((each) => each.content === section || (id !== undefined && each.id === id))
    const listed = catalogue
      .map(({ id, content, vector }): Near => ({ id, section: content, similarity: cosine(ranking.vector, vector) }))
      .filter((near) => near.similarity >= MIN_SIMILARITY && !isReturned(near))
    const earlier = await Promise.all(this.#likeliestFor(ranking).map((each) => ranking.near(each)))
    this.#remember(ranking)
    const [missing] = [...listed, ...earlier]
      .filter(({ similarity }) => similarity >= MIN_SIMILARITY)
      .sort((a, b) => b.similarity - a.similarity)
    if (!missing) return undefined
    const enough = missing.similarity - options.missing_margin
    const nearest = await ranking.nearest(enough)
    if (nearest.similarity >= enough) return undefined
    const isListed = listed.includes(missing)
    const where = isListed ? 'in the catalogue' : 'that was retrieved earlier'
    return {
      kind: 'missing_document',
      severity: 'warning',
      confidence: CONFIDENCE,
      message: `A document ${where} fits the query far better than any returned: "${excerpt(missing.section, 80)}"`,
      evidence: {
        missing: describe(missing),
        known_from: isListed ? 'catalogue' : 'conversation',
        nearest: describe(nearest),
      },
    }
  }

  /** Of the documents that were retrieved before and not now, those whose words fit the query best. */
  #likeliestFor({ words, documents }: Ranking): Remembered[] {
    const returned = new Set(documents.map(({ section }) => section))
    return [...this.#earlier.values()]
      .filter(({ section }) => !returned.has(section))
      .map((document) => ({ document, kinship: cosine(words, document.words) }))
      .sort((a, b) => b.kinship - a.kinship)
      .slice(0, LIKELIEST)
      .map(({ document }) => document)
  }

  #remember({ documents }: Ranking): void {
    for (const { id, section } of documents) {
      this.#earlier.delete(section)
      this.#earlier.set(section, { id, section, words: staticEmbedding(section, this.caches) })
    }
    for (const oldest of this.#earlier.keys()) {
      if (this.#earlier.size <= MAX_REMEMBERED) break
      this.#earlier.delete(oldest)
    }
  }
}

export async function catalogueOf({
  options: { documents: listed },
  models,
  caches,
}: ModelContext<RetrievalOptions>): Promise<readonly Listed[]> {
  const known = embeddedCatalogue(listed, caches)
  if (known.candidates) return known.candidates
  const documents = listed.map((entry) =>
    typeof entry === 'string' ? { content: entry } : { id: entry.id?.toString(), content: entry.content },
  )
  const vectors = await models.embed(documents.map(({ content }) => content))
  const candidates = documents.flatMap((document, index) => {
    const vector = vectors[index]
    return vector ? { ...document, vector } : []
  })
  known.candidates = candidates
  return candidates
}
