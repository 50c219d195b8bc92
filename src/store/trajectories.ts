import { encode } from '../models/trajectory/codec.ts'
import type { Candidate, CandidateQuery, Search, TrajectoryArchive } from '../models/trajectory/types.ts'
import { inChunks } from '../support/arrays.ts'
import type { Database } from './database.ts'
import { frames, searches } from './schema/searches.ts'
import { idLists, quote } from './sql.ts'

/** A frame's vector, as SQL. */
export const DECODED = 'if(scale = 0, vector, arrayMap(code -> toFloat32(code * scale), codes))'
/** With the list of ids, this keeps a statement under the 256 KB that ClickHouse parses. */
const FLOATS_PER_QUERY = 12_000

/** Nine digits tell any two 32-bit floats apart, at half the length of the double that JSON would print. */
const FLOAT_DIGITS = 9

function storableVector(vector: Float32Array): number[] {
  return Array.from(vector, (value) => value && Number(value.toPrecision(FLOAT_DIGITS)))
}

/** The searches of `doom_loop` and their vectors. */
export class TrajectoryStore implements TrajectoryArchive {
  constructor(private readonly database: Database) {}

  async searchIdsOf(traceId: string): Promise<Set<string>> {
    const rows = await this.database.select<{ search_id: string }>(
      `SELECT search_id FROM ${this.database.nameOf(searches)} WHERE trace_id = ${quote(traceId)}`,
    )
    return new Set(rows.map((row) => row.search_id))
  }

  async write(search: Search, vectors: readonly Float32Array[]): Promise<void> {
    const { firstStep, maxError } = search
    const key = { trace_id: search.traceId, search_id: search.id }
    // Frames first: a search that is on record is not written again.
    await this.database.write(
      frames,
      encode(vectors, maxError).map(({ members, values, scale }, frame) => ({
        ...key,
        frame,
        steps: members.map((member) => firstStep + member),
        vector: values instanceof Float32Array ? storableVector(values) : [],
        codes: values instanceof Int16Array ? [...values] : [],
        scale,
      })),
    )
    const revisits = search.matches.flatMap((match, index) => (match ? [{ ...match, at: firstStep + index }] : []))
    await this.database.write(searches, [
      {
        ...key,
        previous_id: search.previous,
        span_id: search.spanId,
        model: search.model,
        epsilon: search.epsilon,
        max_error: maxError,
        first_step: firstStep,
        texts: search.texts,
        revisit_steps: revisits.map(({ at }) => at),
        earlier_steps: revisits.map(({ step }) => step),
        distances: revisits.map(({ distance }) => distance),
      },
    ])
  }

  async candidates({ traceId, searchIds, vectors, radius, margin }: CandidateQuery): Promise<Candidate[]> {
    const perQuery = Math.max(1, Math.floor(FLOATS_PER_QUERY / (vectors[0]?.length ?? 1)))
    const found: Candidate[][] = []
    for (const list of idLists(searchIds)) {
      for (const chunk of inChunks([...vectors.entries()], perQuery)) {
        // As text, since parsing a literal of thousands of numbers takes longer than the search.
        const measured = chunk.map(
          ([query, vector]) =>
            `(${query}, L2Distance(decoded, CAST('[${storableVector(vector).join()}]', 'Array(Float32)')))`,
        )
        found.push(
          await this.database.select<Candidate>(`
            SELECT query, arrayJoin(steps) AS step FROM (
              SELECT steps, pair.1 AS query, pair.2 AS distance FROM (
                SELECT steps, arrayJoin([${measured.join()}]) AS pair FROM (
                  SELECT steps, ${DECODED} AS decoded FROM ${this.database.nameOf(frames)}
                  WHERE trace_id = ${quote(traceId)} AND search_id IN ${list}))
              WHERE distance <= ${radius}
              QUALIFY distance <= min(distance) OVER (PARTITION BY query) + ${margin})`),
        )
      }
    }
    return found.flat()
  }
}
