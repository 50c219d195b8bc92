import type { Pattern } from '../findings/pattern.ts'
import { BASELINE_DAYS, type Trend, trendsOf } from '../findings/trends.ts'
import type { Count } from '../support/statistics.ts'
import { DAY_MS, HOUR_MS } from '../support/time.ts'
import { MAX_GROUPS, RUN } from './comparisons.ts'
import type { Database } from './database.ts'
import { dimensionSql, listCondition } from './filters.ts'
import { type FindingFilter, findingCondition } from './findings.ts'
import { IS_RUN } from './run-list.ts'
import { findings, traces } from './schema/results.ts'
import { allOf, amongTexts, timeLiteral } from './sql.ts'

export interface TrendFilter
  extends Pick<FindingFilter, 'since' | 'minSeverity' | 'agent' | 'dimensions' | 'withoutDismissed'> {
  /** The moment at which trends are judged, in milliseconds since 1970. */
  readonly until: number
  /** The values that `agent` or a dimension may have. */
  readonly anyOf?: Readonly<Record<string, readonly string[]>>
}

/** How often a pattern comes, among the runs of the services in which it does. */
export interface PatternRates extends Pattern {
  /** Those of its runs. An agent may be called from another service than its own. */
  readonly run_services: readonly string[]
  /** Null unless it is new or rising. */
  readonly trend: Trend | null
  /** The latest few, oldest first. */
  readonly versions: readonly (Count & { readonly version: string })[]
}

type Period = 'lastHour' | 'restOfDay' | 'baseline' | 'earlier'

/** The runs of one service, version and period. */
interface Cell {
  readonly owner: string
  readonly release: string
  readonly period: Period
  readonly runs: number
}

const VERSIONS_LISTED = 4

const runsIn = (cells: readonly Cell[], isCounted: (cell: Cell) => boolean): number =>
  cells.reduce((sum, cell) => sum + (isCounted(cell) ? cell.runs : 0), 0)

/** Rates of patterns over time and by version. As in a comparison, a conversation is one run. */
export class TrendStore {
  constructor(private readonly database: Database) {}

  /** The commonest patterns. Versions are counted over the time that trends need, or from `since` if that is earlier. */
  async rates(filter: TrendFilter): Promise<PatternRates[]> {
    const { database } = this
    const { until, minSeverity, agent, dimensions, withoutDismissed, anyOf: { agent: agents, ...values } = {} } = filter
    const baselineStart = until - (BASELINE_DAYS + 1) * DAY_MS
    const since = Math.min(baselineStart, new Date(filter.since ?? baselineStart).getTime())
    const among = (column: string, texts: readonly string[]): string => `(${amongTexts(column, texts).join(' OR ')})`
    const from = (time: number): string => `start_time >= ${timeLiteral(time)}`
    const members = `SELECT trace_id, toString(service) AS owner, ${dimensionSql('version')} AS release, ${RUN} AS run, start_time,
        multiIf(${from(until - HOUR_MS)}, 'lastHour', ${from(until - DAY_MS)}, 'restOfDay', ${from(baselineStart)}, 'baseline', 'earlier') AS period
      FROM ${database.nameOf(traces)} FINAL WHERE ${allOf(
        IS_RUN,
        listCondition('start_time', { since, until, dimensions }),
        ...Object.entries(values).map(([name, texts]) => among(dimensionSql(name), texts)),
      )}`
    const found = `SELECT trace_id, detector, kind, service, subject FROM ${database.nameOf(findings)} FINAL WHERE ${allOf(
      findingCondition(database, { since, minSeverity, agent, withoutDismissed }),
      agents && among("ifNull(agent, '')", agents),
    )}`
    const all = await database.select<Cell>(
      `SELECT owner, release, period, uniqExact(run) AS runs FROM (${members})
       GROUP BY owner, release, period ORDER BY min(start_time), release`,
    )
    const patterns = await database.select<Pattern & { hits: Cell[] }>(
      `SELECT detector, kind, service, subject,
         CAST(groupArray((owner, release, period, runs)), 'Array(Tuple(owner String, release String, period String, runs UInt64))') AS hits
       FROM (SELECT detector, kind, service, subject, owner, release, period, uniqExact(run) AS runs
             FROM (${members}) AS m GLOBAL JOIN (${found}) AS f ON m.trace_id = f.trace_id
             GROUP BY detector, kind, service, subject, owner, release, period)
       GROUP BY detector, kind, service, subject ORDER BY sum(runs) DESC, detector, kind, service, subject LIMIT ${MAX_GROUPS}`,
    )
    const counted = patterns.map(({ hits, ...pattern }) => {
      const owners = new Set(hits.map(({ owner }) => owner))
      const cells = all.filter(({ owner }) => owners.has(owner))
      const countOf = (isCounted: (cell: Cell) => boolean): Count => {
        // Runs can arrive between the two queries.
        const count = runsIn(hits, isCounted)
        return { hits: count, runs: Math.max(count, runsIn(cells, isCounted)) }
      }
      const during = (period: Period): Count => countOf((cell) => cell.period === period)
      const releases = [...new Set(cells.map(({ release }) => release))].filter(Boolean).slice(-VERSIONS_LISTED)
      return {
        pattern: { ...pattern, run_services: [...owners].sort() },
        history: { lastHour: during('lastHour'), restOfDay: during('restOfDay'), baseline: during('baseline') },
        versions: releases.map((version) => ({ version, ...countOf(({ release }) => release === version) })),
      }
    })
    const trends = trendsOf(counted.map(({ history }) => history))
    return counted.map(({ pattern, versions }, at) => ({ ...pattern, trend: trends[at] ?? null, versions }))
  }
}
