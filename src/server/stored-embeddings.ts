import { LRUCache } from 'lru-cache'
import type { Operation } from '../dialects/operation.ts'
import { STATIC_MODEL, staticEmbedding } from '../models/static/embed.ts'
import type { Models } from '../models/types.ts'
import type { EmbeddedText, EmbeddingUse, Store } from '../store/index.ts'
import type { Caches } from '../support/caches.ts'
import { digest } from '../support/hash.ts'

const ROWS_REMEMBERED = 50_000
/** Short, so that a text that was erased or has expired is stored again when it is next used. */
const REMEMBER_MS = 60_000

/** That of the default model, so that a query which compares all stored vectors does not fail on their lengths. */
const STORED_WIDTH = 384

interface Rows {
  readonly texts: EmbeddedText[]
  readonly uses: EmbeddingUse[]
}

export interface EmbeddingRows extends Rows {
  readonly model: string
}

/** Keeps what the detectors embed, and gives it back to histories that are read again from storage. */
export class StoredEmbeddings {
  private embedded: Rows = { texts: [], uses: [] }
  private steps: Rows = { texts: [], uses: [] }
  private readonly written = new LRUCache<string, true>({ max: ROWS_REMEMBERED, ttl: REMEMBER_MS })

  /** Only traces that came from storage are worth a look-up. For fresh text, that costs more than it saves. */
  constructor(
    private readonly store: Store,
    private readonly models: Models,
    private readonly notesOn: (traceId: string) => { readonly isFromStorage: boolean } | undefined,
  ) {}

  modelsFor(current: () => Operation, caches: Caches): Models {
    return {
      ...this.models,
      embed: (texts) => this.embed(texts, current()),
      keepStep: (text) => this.keepStep(text, current(), caches),
    }
  }

  /** All that has been embedded since the last call. */
  take(): EmbeddingRows[] {
    const { embedded, steps } = this
    this.embedded = { texts: [], uses: [] }
    this.steps = { texts: [], uses: [] }
    return [
      { model: this.models.embeddingModel, ...embedded },
      { model: STATIC_MODEL, ...steps },
    ]
  }

  private keepStep(text: string, { traceId, spanId }: Operation, caches: Caches): void {
    // A trace that has left memory may have been erased.
    if (!this.notesOn(traceId)) return
    const id = digest(text)
    if (this.isUnwritten(STATIC_MODEL + traceId + spanId + id)) this.steps.uses.push({ traceId, spanId, digest: id })
    if (!this.isUnwritten(STATIC_MODEL + id)) return
    const vector = new Float32Array(STORED_WIDTH)
    vector.set(staticEmbedding(text, caches))
    this.steps.texts.push({ text, vector })
  }

  private async embed(texts: readonly string[], { traceId, spanId }: Operation): Promise<Float32Array[]> {
    if (texts.length === 0) return this.models.embed(texts)
    const digests = texts.map(digest)
    const notes = this.notesOn(traceId)
    const stored = notes?.isFromStorage ? await this.lookUp(digests) : new Map<string, Float32Array>()
    const unknown = texts.filter((_, index) => !stored.has(digests[index] ?? ''))
    const fresh = unknown.length > 0 ? await this.models.embed(unknown) : []
    // A trace that has left memory meanwhile may have been erased.
    const hasLeft = this.notesOn(traceId) !== notes
    let next = 0
    return texts.map((text, index) => {
      const id = digests[index] ?? ''
      const vector = stored.get(id) ?? (fresh[next++] as Float32Array)
      if (hasLeft) return vector
      if (this.isUnwritten(traceId + spanId + id)) this.embedded.uses.push({ traceId, spanId, digest: id })
      if (!stored.has(id) && this.isUnwritten(id)) this.embedded.texts.push({ text, vector })
      return vector
    })
  }

  private async lookUp(digests: readonly string[]): Promise<Map<string, Float32Array>> {
    const unknown = digests.filter((id) => !this.written.has(id))
    // In an outage the model gives the same vectors.
    return this.store.embeddings.vectors(this.models.embeddingModel, unknown).catch(() => new Map())
  }

  private isUnwritten(key: string): boolean {
    if (this.written.has(key)) return false
    this.written.set(key, true)
    return true
  }
}
