import type { Severity } from '../detectors/incident.ts'
import type { Pattern } from '../findings/pattern.ts'
import type { Database } from './database.ts'
import { type FindingFilter, findingCondition, notDismissed } from './findings.ts'
import { runCondition } from './run-list.ts'
import { findings, traces } from './schema/results.ts'
import { integer, quoteList } from './sql.ts'

/** Sums over a group of findings. */
export interface FindingTotals {
  readonly findings: number
  readonly critical: number
  readonly warning: number
  readonly info: number
  readonly traces: number
  readonly wasted_tokens: number
  readonly wasted_usd: number
  /** The findings whose wasted tokens have no price, and so are missing from `wasted_usd`. */
  readonly unpriced: number
  /** The findings whose waste is an estimate. */
  readonly estimated: number
}

export interface Problem extends Pattern, FindingTotals {
  readonly severity: Severity
  /** How many of its findings were marked wrong or muted. */
  readonly dismissed: number
  readonly latest: Readonly<Record<'id' | 'trace_id' | 'time' | 'message', string>> & { readonly agent: string | null }
}

export interface TraceTotals {
  /** Those that are runs. */
  readonly traces: number
  readonly cost_usd: number
  /** The traces with model calls whose cost is unknown. */
  readonly unpriced: number
  readonly services: readonly string[]
  readonly agents: readonly string[]
}

export interface Buckets {
  readonly startMs: number
  readonly widthMs: number
  readonly count: number
}

const NAMES_LISTED = 200
const AT_WORST = 'multiIf(critical > 0, critical, warning > 0, warning, info)'
/** The worst severity decides. Then a run at that severity weighs as much as a wasted dollar, or four runs at a lesser one. */
const WORST_FIRST = `critical > 0 DESC, critical + warning > 0 DESC,
  traces * (${AT_WORST} + (findings - ${AT_WORST}) / 4) / findings + wasted_usd DESC, wasted_tokens DESC`

/** `counts` says whose waste to add up. */
const totalsWhere = (counts: string): string => `
  count() AS findings, countIf(level = 'critical') AS critical, countIf(level = 'warning') AS warning,
  countIf(level = 'info') AS info, uniqExact(trace_id) AS traces, sumIf(tokens, ${counts}) AS wasted_tokens,
  sumIf(ifNull(usd, 0), ${counts}) AS wasted_usd, countIf(${counts} AND tokens > 0 AND usd IS NULL) AS unpriced,
  countIf(${counts} AND waste_estimated) AS estimated`
const TOTALS = totalsWhere('is_counted')

/** Sums over many findings and traces. */
export class Overviews {
  constructor(private readonly database: Database) {}

  async totals(filter: FindingFilter): Promise<FindingTotals> {
    const [totals] = await this.database.select<FindingTotals>(`SELECT ${TOTALS} FROM ${this.counted(filter)}`)
    return totals as FindingTotals
  }

  /** Only the buckets that hold findings. What lies outside them all goes into the nearest. */
  timeline(
    filter: FindingFilter,
    { startMs, widthMs, count }: Buckets,
  ): Promise<(FindingTotals & { bucket: number })[]> {
    const offset = `greatest(toUnixTimestamp64Milli(time) - ${integer(startMs)}, 0)`
    return this.database.select(
      `SELECT least(intDiv(${offset}, ${integer(widthMs)}), ${integer(count - 1)}) AS bucket, ${TOTALS}
       FROM ${this.counted(filter)} GROUP BY bucket`,
    )
  }

  /** Each has all the waste that its own findings report, whatever else saw the same incidents. */
  problems(filter: FindingFilter, limit: number): Promise<Problem[]> {
    const isDismissed = filter.withoutDismissed ? 'false' : `NOT (${notDismissed(this.database)})`
    const latest =
      "Tuple(id String, trace_id String, time DateTime64(3, \\'UTC\\'), message String, agent Nullable(String))"
    return this.database.select(
      `SELECT detector, kind, service, subject, max(level) AS severity, ${totalsWhere('true')}, countIf(is_dismissed) AS dismissed,
         CAST(argMax((id, trace_id, time, message, agent), (time, id)), '${latest}') AS latest
       FROM ${this.matching(filter, 'true', isDismissed)} GROUP BY detector, kind, service, subject
       ORDER BY ${WORST_FIRST}, detector, kind, service, subject LIMIT ${integer(limit)}`,
    )
  }

  agents(filter: FindingFilter, limit: number): Promise<(FindingTotals & { service: string; agent: string | null })[]> {
    return this.database.select(
      `SELECT service, agent, ${TOTALS} FROM ${this.counted(filter)} GROUP BY service, agent
       ORDER BY ${WORST_FIRST}, service, agent LIMIT ${integer(limit)}`,
    )
  }

  /** By subject, over the kinds given as `detector/kind`. */
  subjects(
    filter: FindingFilter,
    kinds: readonly string[],
    limit: number,
  ): Promise<(FindingTotals & { subject: string })[]> {
    const isChosen = `subject IS NOT NULL AND concat(detector, '/', kind) IN ${quoteList(kinds)}`
    return this.database.select(
      `SELECT subject, ${TOTALS} FROM ${this.counted(filter, isChosen)} GROUP BY subject
       ORDER BY ${WORST_FIRST}, subject LIMIT ${integer(limit)}`,
    )
  }

  async traceTotals(filter: FindingFilter): Promise<TraceTotals> {
    const [totals] = await this.database.select<TraceTotals>(
      `SELECT count() AS traces, sum(ifNull(usd, 0)) AS cost_usd, countIf(usd IS NULL AND llm_calls > 0) AS unpriced,
         arraySort(groupUniqArray(${NAMES_LISTED})(service)) AS services,
         arraySort(groupUniqArray(${NAMES_LISTED})(agent)) AS agents
       FROM (SELECT service, agent, llm_calls, cost_usd AS usd FROM ${this.database.nameOf(traces)} FINAL
             WHERE ${runCondition(this.database, filter)})`,
    )
    return totals as TraceTotals
  }

  /** When the first and the last of all stored traces began. */
  async extent(): Promise<{ first: string; last: string } | undefined> {
    const [extent] = await this.database.select<{ first: string; last: string }>(
      `SELECT min(start_time) AS first, max(start_time) AS last FROM ${this.database.nameOf(traces)} HAVING count() > 0`,
    )
    return extent
  }

  private matching(filter: FindingFilter, condition = 'true', isDismissed = 'false'): string {
    return `(SELECT id, trace_id, ifNull(conversation_id, trace_id) AS run, time, onset_time, last_time, detector, kind,
        service, agent, subject, message, severity AS level, ifNull(wasted_tokens, 0) AS tokens, wasted_usd AS usd,
        waste_estimated, ${isDismissed} AS is_dismissed
      FROM ${this.database.nameOf(findings)} FINAL WHERE ${findingCondition(this.database, filter)} AND ${condition})`
  }

  /**
   * Findings of one agent and run that overlap in time blame the same tokens, whether or not their detectors are of
   * one family. In each stretch of overlapping findings, only the kind that reports the most waste `is_counted`.
   */
  private counted(filter: FindingFilter, condition?: string): string {
    const history = 'run, service, agent, tokens > 0 OR ifNull(usd, 0) > 0'
    const upTo = (end: string) =>
      `(PARTITION BY ${history} ORDER BY onset_time, id ROWS BETWEEN UNBOUNDED PRECEDING AND ${end})`
    const opened = `SELECT *, onset_time > max(last_time) OVER ${upTo('1 PRECEDING')} AS opens
      FROM ${this.matching(filter, condition)}`
    const numbered = `SELECT *, sum(opens) OVER ${upTo('CURRENT ROW')} AS stretch FROM (${opened})`
    const weighed = `SELECT *, (sum(ifNull(usd, 0)) OVER alike, sum(tokens) OVER alike, concat(detector, '/', kind)) AS weight
      FROM (${numbered}) WINDOW alike AS (PARTITION BY ${history}, stretch, detector, kind)`
    return `(SELECT *, weight = max(weight) OVER (PARTITION BY ${history}, stretch) AS is_counted FROM (${weighed}))`
  }
}
