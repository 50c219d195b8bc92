import { digest } from '../support/hash.ts'
import type { Database } from './database.ts'
import { embeddings, embeddingUses } from './schema/results.ts'
import { quote } from './sql.ts'

export interface EmbeddedText {
  readonly text: string
  readonly vector: Float32Array
}

export interface EmbeddingUse {
  readonly traceId: string
  readonly spanId: string
  /** `digest(text)`. */
  readonly digest: string
}

/** Nine digits tell any two 32-bit floats apart, at half the length of the double that JSON would print. */
const FLOAT_DIGITS = 9

export function storableVector(vector: Float32Array): number[] {
  return Array.from(vector, (value) => value && Number(value.toPrecision(FLOAT_DIGITS)))
}

export class EmbeddingStore {
  constructor(private readonly database: Database) {}

  /** Give a use for every text, new or not: a text is erased with the last trace that uses it. */
  async write(model: string, texts: readonly EmbeddedText[], uses: readonly EmbeddingUse[]): Promise<void> {
    // Uses first, so that a crash between the two leaves no text that erasure cannot find.
    await this.database.write(
      embeddingUses,
      uses.map((use) => ({ model, trace_id: use.traceId, span_id: use.spanId, digest: use.digest })),
    )
    await this.database.write(
      embeddings,
      texts.map(({ text, vector }) => ({
        model,
        digest: digest(text),
        text,
        vector: storableVector(vector),
      })),
    )
  }

  /** The vectors that are stored, by digest. */
  async vectors(model: string, digests: Iterable<string>): Promise<Map<string, Float32Array>> {
    const rows = await this.database.selectByIds<{ digest: string; vector: number[] }>(
      digests,
      (list) => `SELECT digest, vector FROM ${this.database.nameOf(embeddings)}
        WHERE model = ${quote(model)} AND digest IN ${list}`,
    )
    return new Map(rows.map((row) => [row.digest, Float32Array.from(row.vector)]))
  }
}
