import type { CallSummary } from '../findings/call-summary.ts'
import { NO_DIMENSIONS } from '../findings/dimensions.ts'
import type { TraceSummary } from '../findings/trace-summary.ts'
import { callRow } from './calls.ts'
import type { Database } from './database.ts'
import { calls } from './schema/calls.ts'
import { findings, traces } from './schema/results.ts'
import { type Table, TIME, writtenColumns } from './schema/table.ts'
import { integer, quote, timeText } from './sql.ts'

export type OldTrace = Pick<TraceSummary, 'trace_id' | 'conversation_id' | 'spans'>

type Row = Record<string, unknown> & { readonly trace_id: string }

/** The traces that were stored under schema version 1, and lack what version 2 adds. */
export class OldTraces {
  constructor(private readonly database: Database) {}

  /** In order of id. */
  after(traceId: string, limit: number): Promise<OldTrace[]> {
    return this.database.select(
      `SELECT trace_id, conversation_id, spans FROM ${this.database.nameOf(traces)} FINAL
       WHERE trace_id > ${quote(traceId)} AND ending IS NULL ORDER BY trace_id LIMIT ${integer(limit)}`,
    )
  }

  /**
   * Adds the new fields to these traces and their findings, and changes no other: not even the time of writing, by which
   * retention goes. The summaries come last, since they say that the work is done.
   */
  async fillIn(
    traceIds: readonly string[],
    summaries: readonly TraceSummary[],
    callSummaries: readonly CallSummary[],
  ): Promise<void> {
    const { database } = this
    const fresh = new Map(summaries.map((summary) => [summary.trace_id, summary]))
    const old = new Map((await this.rowsOf(traces, traceIds, 'ending IS NULL')).map((row) => [row.trace_id, row]))
    const ownCalls = callSummaries.filter(({ trace_id }) => old.has(trace_id))
    await database.write(
      calls,
      ownCalls.map((call) => ({ ...callRow(call), written_at: old.get(call.trace_id)?.written_at })),
    )
    const found = await this.rowsOf(findings, old.keys(), 'empty(dimensions)')
    await database.write(
      findings,
      found.map((row) => ({ ...row, dimensions: fresh.get(row.trace_id)?.dimensions ?? NO_DIMENSIONS })),
    )
    await database.write(
      traces,
      [...old.values()].map((row) => ({ ...row, ...addedTo(row, fresh.get(row.trace_id)) })),
    )
  }

  /** As they can be written again. */
  private async rowsOf(table: Table, traceIds: Iterable<string>, condition: string): Promise<Row[]> {
    const columns = ['written_at', ...writtenColumns(table)]
    const times = columns.filter((name) => name === 'written_at' || table.columns[name] === TIME)
    const rows = await this.database.selectByIds<Row>(
      traceIds,
      (list) =>
        `SELECT ${columns.join(', ')} FROM ${this.database.nameOf(table)} FINAL WHERE trace_id IN ${list} AND ${condition}`,
    )
    return rows.map((row) => ({
      ...row,
      ...Object.fromEntries(times.map((name) => [name, timeText(String(row[name]))])),
    }))
  }
}

/** `summary` is missing where retention has taken the spans, or they could not be read. */
function addedTo(row: Row, summary: TraceSummary | undefined): Partial<TraceSummary> {
  if (!summary) return { ending: row.ended ? 'unknown' : 'open', steps: Number(row.llm_calls) }
  const { ending, first_message, dimensions, steps, tool_errors } = summary
  return { ending, first_message, dimensions, steps, tool_errors }
}
