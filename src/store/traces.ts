import type { TraceSummary } from '../findings/trace-summary.ts'
import type { Database } from './database.ts'
import { DEFAULT_LIMIT, type ListFilter, listCondition } from './filters.ts'
import { IS_RUN } from './overviews.ts'
import { findings, traces } from './schema/results.ts'
import { columnsOf } from './schema/views.ts'
import { allOf, equals, integer, storableCount, type TimeRange, timeText, within } from './sql.ts'

export interface TraceFilter extends ListFilter {
  /** Traces with an active finding from this detector. */
  readonly detector?: string
  /** Leaves out the traces in which no agent worked. */
  readonly onlyRuns?: boolean
}

export interface ConversationTrace {
  readonly conversationId: string
  readonly traceId: string
  readonly spans: number
  readonly logs: number
}

function toRow(summary: TraceSummary): TraceSummary {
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
  write(summaries: readonly TraceSummary[]): Promise<void> {
    return this.database.write(traces, summaries.map(toRow))
  }

  get(traceIds: Iterable<string>): Promise<TraceSummary[]> {
    return this.database.selectByIds(
      traceIds,
      (list) => `SELECT ${columnsOf(traces)} FROM ${this.latest} WHERE trace_id IN ${list}`,
    )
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

  /** Within each conversation, oldest first, and at most `limit`. */
  ofConversations(conversationIds: Iterable<string>, limit?: number): Promise<ConversationTrace[]> {
    const limited = limit === undefined ? '' : `LIMIT ${integer(limit)} BY conversation_id`
    return this.database.selectByIds(
      conversationIds,
      (list) => `SELECT conversation_id AS conversationId, trace_id AS traceId, spans, logs FROM ${this.latest}
        WHERE conversation_id IN ${list} ORDER BY conversation_id, start_time, trace_id ${limited}`,
    )
  }

  /** The ids of the traces with a check that is `pending`, oldest first. The range is of the summary's last write. */
  pending(range: TimeRange = {}, limit?: number): Promise<string[]> {
    return this.idsWhere('pending', range, limit)
  }

  /** The ids of the traces whose root span has not arrived, as for `pending`. */
  unended(range: TimeRange = {}, limit?: number): Promise<string[]> {
    return this.idsWhere('NOT ended', range, limit)
  }

  private async idsWhere(condition: string, range: TimeRange, limit?: number): Promise<string[]> {
    const rows = await this.database.select<{ trace_id: string }>(
      `SELECT trace_id FROM ${this.latest} WHERE ${allOf(condition, within('written_at', range))}
       ORDER BY written_at, trace_id ${limit === undefined ? '' : `LIMIT ${integer(limit)}`}`,
    )
    return rows.map((row) => row.trace_id)
  }
}
