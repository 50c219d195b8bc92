import type { Finding } from '../findings/finding.ts'
import { type TraceSummary, withDimensionsOf } from '../findings/trace-summary.ts'
import type { Database } from './database.ts'
import { DEFAULT_LIMIT, type ListFilter, listCondition } from './filters.ts'
import { IS_RUN } from './run-list.ts'
import { setAside } from './schema/bookkeeping.ts'
import { findings, traces } from './schema/results.ts'
import { columnsOf } from './schema/views.ts'
import { allOf, equals, integer, storableCount, type TimeRange, timeText, within } from './sql.ts'

export interface TraceFilter extends ListFilter {
  /** Traces with an active finding from this detector. */
  readonly detector?: string
  /** Leaves out the traces in which no agent worked. */
  readonly onlyRuns?: boolean
}

/** With what no view shows: chiefly what its conversation needs. */
export interface StoredSummary extends TraceSummary {
  /** The services whose spans name the conversation. */
  readonly conversation_services?: readonly string[]
  /** As a budget counts it: with estimates, and without the calls that have no price. */
  readonly spent_usd?: number
  readonly budget_usd?: number
  /** It came by `import`, so `serve` does not wait for it to go on, or take up its checks. */
  readonly imported?: boolean
}

function toRow(summary: StoredSummary): StoredSummary {
  return {
    ...summary,
    start_time: timeText(summary.start_time),
    end_time: timeText(summary.end_time),
    input_tokens: storableCount(summary.input_tokens),
    output_tokens: storableCount(summary.output_tokens),
  }
}

/** Trace summaries. */
export class TraceStore {
  private readonly latest: string

  constructor(private readonly database: Database) {
    this.latest = `${database.nameOf(traces)} FINAL`
  }

  /** For each trace, the summary that saw the most spans and logs wins, and then the later write. */
  write(summaries: readonly StoredSummary[]): Promise<void> {
    return this.database.write(traces, summaries.map(toRow))
  }

  get(traceIds: Iterable<string>): Promise<TraceSummary[]> {
    return this.among(traceIds, 'true')
  }

  /** The summaries that `import` has written since then. */
  importedSince(traceIds: Iterable<string>, since: number): Promise<TraceSummary[]> {
    return this.among(traceIds, allOf('imported', within('written_at', { since })))
  }

  /** Those of these traces that came by `import`. */
  async imported(traceIds: Iterable<string>): Promise<Set<string>> {
    const rows = await this.database.selectByIds<{ trace_id: string }>(
      traceIds,
      (list) => `SELECT trace_id FROM ${this.latest} WHERE trace_id IN ${list} AND imported`,
    )
    return new Set(rows.map((row) => row.trace_id))
  }

  /** For each of these traces that has been checked, how many spans and log records it had then. */
  async recordsChecked(traceIds: Iterable<string>): Promise<Map<string, number>> {
    const rows = await this.database.selectByIds<{ trace_id: string; records: number }>(
      traceIds,
      (list) => `SELECT trace_id, records FROM ${this.latest} WHERE trace_id IN ${list} AND NOT lacked_model`,
    )
    return new Map(rows.map((row) => [row.trace_id, row.records]))
  }

  /** Gives each finding the dimensions of its trace's stored summary. */
  async addDimensions(found: readonly Finding[]): Promise<Finding[]> {
    return withDimensionsOf(await this.get(found.map(({ trace_id }) => trace_id)), found)
  }

  /** Newest first, by `start_time`. */
  async list(filter: TraceFilter = {}): Promise<TraceSummary[]> {
    const flagged = `SELECT trace_id FROM ${this.database.nameOf(findings)} FINAL
      WHERE ${allOf("status = 'active'", equals('detector', filter.detector))}`
    const condition = allOf(
      listCondition('start_time', filter),
      filter.onlyRuns ? IS_RUN : undefined,
      filter.detector === undefined ? undefined : `trace_id GLOBAL IN (${flagged})`,
    )
    return this.database.select(
      `SELECT ${columnsOf(traces)} FROM ${this.latest} WHERE ${condition}
       ORDER BY start_time DESC, trace_id LIMIT ${integer(filter.limit ?? DEFAULT_LIMIT)}`,
    )
  }

  /** The ids of the traces with a check that is `pending`, oldest first. The range is of the summary's last write. */
  pending(range: TimeRange = {}, limit?: number): Promise<string[]> {
    return this.idsWhere(`pending AND ${this.notSetAside}`, range, limit)
  }

  /** The ids of the traces whose checks met a model that could not be loaded, as for `pending`. */
  lackingModel(range: TimeRange = {}, limit?: number): Promise<string[]> {
    return this.idsWhere(`lacked_model AND ${this.notSetAside}`, range, limit)
  }

  private among(traceIds: Iterable<string>, condition: string): Promise<TraceSummary[]> {
    return this.database.selectByIds(
      traceIds,
      (list) => `SELECT ${columnsOf(traces)} FROM ${this.latest} WHERE trace_id IN ${list} AND ${condition}`,
    )
  }

  private get notSetAside(): string {
    const given = `SELECT trace_id FROM ${this.database.nameOf(setAside)} WHERE stage IN ('check', 'publish') AND item_id = ''`
    return `trace_id GLOBAL NOT IN (${given})`
  }

  private async idsWhere(condition: string, range: TimeRange, limit?: number): Promise<string[]> {
    const rows = await this.database.select<{ trace_id: string }>(
      `SELECT trace_id FROM ${this.latest} WHERE ${allOf(condition, 'NOT imported', within('written_at', range))}
       ORDER BY written_at, trace_id ${limit === undefined ? '' : `LIMIT ${integer(limit)}`}`,
    )
    return rows.map((row) => row.trace_id)
  }
}
