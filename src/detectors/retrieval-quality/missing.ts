import { cosine } from '../../models/vectors.ts'
import { perObject } from '../../support/caches.ts'
import { excerpt } from '../../support/text.ts'
import type { ModelContext } from '../detector.ts'
import type { RetrievalOptions } from './options.ts'
import type { Document, Problem } from './problem.ts'
import { describe, type Ranking } from './ranking.ts'

interface Candidate extends Document {
  readonly vector: Float32Array
  readonly origin: 'conversation' | 'catalogue'
}

const MAX_REMEMBERED = 500
const MIN_SIMILARITY = 0.5
const CONFIDENCE = 0.75

/** Embedded once for all runs, since a catalogue can be large. */
const embeddedCatalogue = perObject((_listed: object): { candidates?: readonly Candidate[] } => ({}))

/** Knows the documents that a retrieval could have returned: the user's catalogue, and those retrieved before. */
export class KnownDocuments {
  readonly #earlier = new Map<string, Candidate>()

  /** Also remembers the ranking's documents. */
  missingProblem(ranking: Ranking, catalogue: readonly Candidate[], options: RetrievalOptions): Problem | undefined {
    const isReturned = ({ id, content }: Candidate, byId: boolean): boolean =>
      ranking.documents.some(
        (document) => document.content === content || (byId && id !== undefined && document.id === id),
      )
    const bar = Math.max(MIN_SIMILARITY, ranking.best.similarity + options.missing_margin)
    const [missing] = [...catalogue, ...this.#earlier.values()]
      .map((candidate) => ({ candidate, similarity: cosine(ranking.vector, candidate.vector) }))
      // A retriever's ids may be mere positions, so only a catalogue's are trusted.
      .filter(
        ({ candidate, similarity }) => similarity >= bar && !isReturned(candidate, candidate.origin === 'catalogue'),
      )
      .sort((a, b) => b.similarity - a.similarity)
    this.#remember(ranking)
    if (!missing) return undefined
    const { id, content, origin } = missing.candidate
    const where = origin === 'catalogue' ? 'in the catalogue' : 'that was retrieved earlier'
    return {
      kind: 'missing_document',
      severity: 'warning',
      confidence: CONFIDENCE,
      message: `A document ${where} fits the query far better than any returned: "${excerpt(content, 80)}"`,
      evidence: {
        missing: describe({ id, passage: content, similarity: missing.similarity }),
        known_from: origin,
        nearest: describe(ranking.best),
      },
    }
  }

  #remember({ documents }: Ranking): void {
    for (const { id, passage, vector } of documents) {
      this.#earlier.delete(passage)
      this.#earlier.set(passage, { id, content: passage, vector, origin: 'conversation' })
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
}: ModelContext<RetrievalOptions>): Promise<readonly Candidate[]> {
  const known = embeddedCatalogue(listed, caches)
  if (known.candidates) return known.candidates
  const documents = listed.map((entry) =>
    typeof entry === 'string' ? { content: entry } : { id: entry.id?.toString(), content: entry.content },
  )
  const vectors = await models.embed(documents.map(({ content }) => content))
  const candidates = documents.flatMap((document, index) => {
    const vector = vectors[index]
    return vector ? { ...document, vector, origin: 'catalogue' as const } : []
  })
  known.candidates = candidates
  return candidates
}
