import type { SearchInputs } from '../models/trajectory/types.ts'
import type { Database } from './database.ts'
import { spans } from './schema/records.ts'
import { traces } from './schema/results.ts'
import { frames, searches } from './schema/searches.ts'
import { allOf, equals, hasPrefix, idLists, quote, type TimeRange, within } from './sql.ts'
import { DECODED } from './trajectories.ts'

/** The range is of the traces' start. */
export interface AuditFilter extends TimeRange {
  readonly service?: string
  readonly traceIdPrefix?: string
}

export interface RecordedSearch extends SearchInputs {
  readonly id: string
  readonly revisits: number
}

export interface ClosePair {
  readonly step: number
  readonly earlier: number
  /** Euclidean, between the stored vectors. */
  readonly distance: number
}

export interface UnsearchedTrace {
  readonly traceId: string
  readonly reason: string
}

/** Each joined row holds two vectors. */
const ROWS_PER_BLOCK = 4096

/** The queries of `audit`. They share nothing with the search itself but the stored rows. */
export class SearchAudit {
  constructor(private readonly database: Database) {}

  async searchedTraces(filter: AuditFilter): Promise<string[]> {
    const ids = [searches, frames].map((table) => `SELECT trace_id FROM ${this.database.nameOf(table)}`)
    const isNarrowed = Object.values(filter).some((value) => value !== undefined)
    const chosen = `trace_id GLOBAL IN (SELECT trace_id FROM ${this.summaries} WHERE ${conditionOf(filter)})`
    const rows = await this.database.select<{ trace_id: string }>(
      `SELECT DISTINCT trace_id FROM (${ids.join(' UNION ALL ')}) WHERE ${isNarrowed ? chosen : 'true'} ORDER BY trace_id`,
    )
    return rows.map((row) => row.trace_id)
  }

  /** Traces with an answer from a model that the detector did not check in full, and traces not yet checked at all. */
  async unsearchedTraces(detector: string, filter: AuditFilter): Promise<UnsearchedTrace[]> {
    const status = `checks[${quote(detector)}]`
    const incomplete = await this.database.select<UnsearchedTrace>(`
      SELECT trace_id AS traceId, check_notes[${quote(detector)}] AS reason FROM ${this.summaries}
      WHERE ${conditionOf(filter)} AND ${status} != 'checked' AND llm_calls > if(${status} = 'no_data', errors, 0)
      ORDER BY trace_id`)
    const unchecked = await this.database.select<UnsearchedTrace>(`
      SELECT DISTINCT trace_id AS traceId, 'Its spans are stored, and have yet to be checked.' AS reason
      FROM ${this.database.nameOf(spans)}
      WHERE ${conditionOf(filter)} AND trace_id GLOBAL NOT IN (SELECT trace_id FROM ${this.database.nameOf(traces)})
      ORDER BY trace_id`)
    return [...incomplete, ...unchecked]
  }

  searchesOf(traceId: string): Promise<RecordedSearch[]> {
    return this.database.select(`
      SELECT search_id AS id, previous_id AS previous, trace_id AS traceId, span_id AS spanId, model, epsilon,
        max_error AS maxError, first_step AS firstStep, texts, length(revisit_steps) AS revisits
      FROM ${this.database.nameOf(searches)} FINAL WHERE trace_id = ${quote(traceId)} ORDER BY first_step, search_id`)
  }

  /** How many steps have a vector, by the id of their search. */
  async storedSteps(traceId: string): Promise<Map<string, number>> {
    const rows = await this.database.select<{ search_id: string; count: number }>(`
      SELECT search_id, sum(length(steps)) AS count FROM ${this.database.nameOf(frames)} FINAL
      WHERE trace_id = ${quote(traceId)} GROUP BY search_id`)
    return new Map(rows.map((row) => [row.search_id, row.count]))
  }

  /** Brute force: compares each step that has no recorded match with every step before it. */
  async unrecordedPairs(traceId: string, searchIds: readonly string[], radius: number): Promise<ClosePair[]> {
    const chosen = (list: string) => `trace_id = ${quote(traceId)} AND search_id IN ${list}`
    const stepsIn = (list: string) =>
      `SELECT arrayJoin(steps) AS step, ${DECODED} AS decoded FROM ${this.database.nameOf(frames)} FINAL WHERE ${chosen(list)}`
    const lists = idLists(searchIds)
    const pairs: ClosePair[][] = []
    for (const [index, later] of lists.entries()) {
      const recorded = `SELECT arrayJoin(revisit_steps) FROM ${this.database.nameOf(searches)} FINAL WHERE ${chosen(later)}`
      for (const earlier of lists.slice(0, index + 1)) {
        pairs.push(
          await this.database.select<ClosePair>(`
            SELECT a.step AS step, b.step AS earlier, L2Distance(a.decoded, b.decoded) AS distance
            FROM (SELECT * FROM (${stepsIn(later)}) WHERE step GLOBAL NOT IN (${recorded})) AS a
            CROSS JOIN (${stepsIn(earlier)}) AS b
            WHERE b.step < a.step AND distance <= ${radius}
            SETTINGS max_block_size = ${ROWS_PER_BLOCK}, max_joined_block_size_rows = ${ROWS_PER_BLOCK}`),
        )
      }
    }
    return pairs.flat()
  }

  private get summaries(): string {
    return `${this.database.nameOf(traces)} FINAL`
  }
}

function conditionOf(filter: AuditFilter): string {
  return allOf(
    within('start_time', filter),
    equals('service', filter.service),
    hasPrefix('trace_id', filter.traceIdPrefix),
  )
}
