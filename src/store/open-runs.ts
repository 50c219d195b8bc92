import type { Database } from './database.ts'
import { spans } from './schema/records.ts'
import { findings, traces } from './schema/results.ts'
import { allOf, equals, integer, type Moment, quote, type TimeRange, timeLiteral, within } from './sql.ts'

export interface RunSource {
  readonly service: string
  readonly agent: string | null
}

export interface SilentRun {
  readonly traceId: string
  readonly conversationId: string | null
  readonly spans: number
  readonly writtenAtMs: number
}

const IS_AGENT_RUN = 'llm_calls + tool_calls > 0 AND NOT imported'

/** The agent runs whose root span has not arrived. Ranges are of the last write of a trace's summary. */
export class OpenRuns {
  private readonly latest: string

  constructor(private readonly database: Database) {
    this.latest = `${database.nameOf(traces)} FINAL`
  }

  /** The services and agents that have any, each with the time of its longest silent one. */
  sources(range: TimeRange): Promise<(RunSource & { writtenAtMs: number })[]> {
    return this.database.select(
      `SELECT service, agent, toUnixTimestamp64Milli(min(written_at)) AS writtenAtMs FROM ${this.latest}
       WHERE ${allOf('NOT ended', IS_AGENT_RUN, within('written_at', range))} GROUP BY service, agent`,
    )
  }

  /** How many of a service's runs have ended, and how many have been open and silent since before `silentSince`. */
  async endings(service: string, range: TimeRange, silentSince: Moment): Promise<{ ended: number; abandoned: number }> {
    const [row] = await this.database.select<{ whole: number; abandoned: number }>(
      `SELECT countIf(ended) AS whole, countIf(NOT ended AND written_at < ${timeLiteral(silentSince)}) AS abandoned
       FROM ${this.latest} WHERE ${allOf(equals('service', service), IS_AGENT_RUN, within('written_at', range))}`,
    )
    return { ended: row?.whole ?? 0, abandoned: row?.abandoned ?? 0 }
  }

  /** Longest silent first, without those that have an active finding of this kind. */
  list({ service, agent }: RunSource, range: TimeRange, exceptKind: string, limit: number): Promise<SilentRun[]> {
    const flagged = `SELECT trace_id FROM ${this.database.nameOf(findings)} FINAL
      WHERE ${allOf("status = 'active'", equals('kind', exceptKind))}`
    const condition = allOf(
      'NOT ended',
      IS_AGENT_RUN,
      equals('service', service),
      agent === null ? 'agent IS NULL' : equals('agent', agent),
      within('written_at', range),
      `trace_id GLOBAL NOT IN (${flagged})`,
    )
    return this.database.select(
      `SELECT trace_id AS traceId, conversation_id AS conversationId, spans,
         toUnixTimestamp64Milli(written_at) AS writtenAtMs
       FROM ${this.latest} WHERE ${condition} ORDER BY written_at, trace_id LIMIT ${integer(limit)}`,
    )
  }

  async lastSpanId(traceId: string): Promise<string | undefined> {
    const [row] = await this.database.select<{ span_id: string }>(
      `SELECT span_id FROM ${this.database.nameOf(spans)} WHERE trace_id = ${quote(traceId)}
       ORDER BY toUnixTimestamp64Nano(start_time) + duration DESC, span_id LIMIT 1`,
    )
    return row?.span_id
  }
}
