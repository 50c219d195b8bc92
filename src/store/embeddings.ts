import { digest } from '../support/hash.ts'
import type { Database } from './database.ts'
import { RowWriter } from './rows/row-binary.ts'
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

const COLUMNS = ['written_at', 'model', 'digest', 'text', 'vector']

/** In RowBinary, since printing a vector as JSON takes longer than making it. */
function* rowsOf(model: string, texts: readonly EmbeddedText[]): Generator<Uint8Array> {
  const writer = new RowWriter()
  for (const { text, vector } of texts) {
    writer.uint64(BigInt(Date.now()))
    for (const value of [model, digest(text), text]) writer.text(value)
    writer.length(vector.length)
    writer.bytes(new Uint8Array(vector.buffer, vector.byteOffset, vector.byteLength))
    yield writer.take()
  }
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
    await this.database.writeBinary(embeddings, COLUMNS, rowsOf(model, texts))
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
