import { SEVERITIES, type Severity } from '../detectors/incident.ts'
import { SHORTEST_UNIQUE_ID } from '../engine/conversations.ts'
import type { Moments } from '../support/statistics.ts'
import type { Database } from './database.ts'
import { dimensionSql, type ListFilter, listCondition } from './filters.ts'
import { findingCondition } from './findings.ts'
import { IS_RUN } from './run-list.ts'
import { spans } from './schema/records.ts'
import { findings, traces } from './schema/results.ts'
import { allOf, equals, integer, quote } from './sql.ts'

export const SIDES = ['base', 'head'] as const
export type Side = (typeof SIDES)[number]

/** What tells two sets of stored runs apart. */
export type Separator =
  | { readonly column: 'service' | 'agent' }
  | { readonly dimension: string }
  /** On any span or resource, or a dimension that the settings at hand do not name. It is looked for in the spans. */
  | { readonly attribute: string }

export interface StoredSets extends Readonly<Record<Side, string>> {
  readonly by: Separator
  /** Narrows both sets, by their traces. */
  readonly filter: ListFilter
}

export const MEASURES = ['tool_errors', 'steps', 'cost_usd'] as const
export type Measure = (typeof MEASURES)[number]

export type RunTotals = { readonly runs: number } & Readonly<Record<Measure, Moments>>

/** Findings that are counted together: all those of a severity or worse, of one kind, or of one kind and subject. */
export interface Group {
  readonly scope: 'severity' | 'kind' | 'pattern'
  /** The severity, or else `detector/kind`. */
  readonly name: string
  readonly subject: string
}

/** The runs of one set that have a finding of some group. */
export interface Hits {
  readonly hits: number
  readonly severity: Severity
  /** The first few by id: a trace, and its finding. */
  readonly examples: readonly (readonly [traceId: string, findingId: string])[]
}

export const EXAMPLES = 3
/** Only the commonest are compared, since a subject can be any text. */
export const MAX_GROUPS = 1000
const VALUES_LISTED = 10

/** A conversation is one run, since its traces do not fail independently. A short id belongs to its service. */
export const RUN = `cityHash64(ifNull(conversation_id, trace_id), if(length(ifNull(conversation_id, trace_id)) < ${SHORTEST_UNIQUE_ID}, service, ''))`

/** Sums over two sets of runs. */
export class Comparisons {
  constructor(private readonly database: Database) {}

  /** A set that has no run is left out. */
  totals(sets: StoredSets): Promise<(RunTotals & { side: Side })[]> {
    const moments = (value: string) =>
      `CAST((count(${value}), ifNull(sum(${value}), 0), ifNull(sum(${value} * ${value}), 0)), 'Tuple(count UInt64, sum Float64, squares Float64)')`
    return this.database.select(
      `SELECT side, count() AS runs, ${moments('failures')} AS tool_errors, ${moments('moves')} AS steps, ${moments('usd')} AS cost_usd
       FROM (SELECT side, toFloat64(sum(tool_errors)) AS failures, toFloat64(sum(steps)) AS moves,
               if(max(cost_usd IS NULL AND llm_calls > 0), NULL, sum(ifNull(cost_usd, 0))) AS usd
             FROM ${this.members(sets, 'tool_errors, steps, cost_usd, llm_calls')} GROUP BY side, run)
       GROUP BY side`,
    )
  }

  /** Without the findings that were marked wrong or muted. */
  hits(sets: StoredSets, minSeverity: Severity): Promise<(Group & Hits & { side: Side })[]> {
    const found = `SELECT trace_id, id, concat(detector, '/', kind) AS label, ifNull(subject, '') AS about, severity AS level
      FROM ${this.database.nameOf(findings)} FINAL
      WHERE ${findingCondition(this.database, { minSeverity, withoutDismissed: true })}`
    const levels = SEVERITIES.slice(SEVERITIES.indexOf(minSeverity)).map(
      (floor) => `(if(level >= ${quote(floor)}, 'severity', ''), ${quote(floor)}, '')`,
    )
    const byRun = `SELECT arrayJoin([${levels.join()}, ('kind', label, ''), ('pattern', label, about)]) AS key, side,
        max(level) AS worst, min((m.trace_id, id)) AS example
      FROM ${this.members(sets, 'trace_id')} AS m GLOBAL JOIN (${found}) AS f ON m.trace_id = f.trace_id
      GROUP BY key, side, run`
    const bySide = `SELECT key, side, count() AS hits, max(worst) AS severity, groupArraySorted(${EXAMPLES})(example) AS examples
      FROM (${byRun}) WHERE key.1 != '' GROUP BY key, side`
    return this.database.select(
      `SELECT key.1 AS scope, key.2 AS name, key.3 AS subject, side, hits, severity, examples
       FROM (SELECT *, sum(hits) OVER (PARTITION BY key) AS pooled FROM (${bySide}))
       QUALIFY dense_rank() OVER (ORDER BY pooled DESC, key) <= ${MAX_GROUPS}`,
    )
  }

  /** The first traces of a set in order of id, which is a random sample that lies in few blocks. */
  async sample(sets: StoredSets, side: Side, limit: number): Promise<string[]> {
    const rows = await this.database.select<{ trace_id: string }>(
      `SELECT trace_id FROM ${this.members(sets, 'trace_id')} WHERE side = ${quote(side)}
       ORDER BY trace_id LIMIT ${integer(limit)}`,
    )
    return rows.map(({ trace_id }) => trace_id)
  }

  /** Its commonest values, for a user who named one that no run has. */
  async values({ by, filter }: StoredSets): Promise<string[]> {
    const value = 'attribute' in by ? dimensionSql(by.attribute) : valueSql(by)
    const rows = await this.database.select<{ value: string }>(
      `SELECT ${value} AS value FROM ${this.database.nameOf(traces)} FINAL
       WHERE ${allOf(IS_RUN, listCondition('start_time', filter), "value != ''")}
       GROUP BY value ORDER BY count() DESC, value LIMIT ${VALUES_LISTED}`,
    )
    return rows.map((row) => row.value)
  }

  /** A trace whose spans have both values is in neither set. */
  private members({ by, base, head, filter }: StoredSets, columns: string): string {
    const [isBase, isHead] = [base, head].map((value) => `(${this.has(by, value)})`)
    return `(SELECT ${columns}, if(${isBase}, 'base', 'head') AS side, ${RUN} AS run FROM ${this.database.nameOf(traces)} FINAL
      WHERE ${allOf(`${isBase} != ${isHead}`, IS_RUN, listCondition('start_time', filter))})`
  }

  private has(by: Separator, value: string): string | undefined {
    if (!('attribute' in by)) return equals(valueSql(by), value)
    const key = quote(by.attribute)
    const stated = ['resource', 'attribute'].map(
      (where) => `has(${where}_keys, ${key}) AND ${equals(`${where}_values[indexOf(${where}_keys, ${key})]`, value)}`,
    )
    const inSpans = `trace_id GLOBAL IN (SELECT trace_id FROM ${this.database.nameOf(spans)} WHERE ${stated.join(' OR ')})`
    return `${inSpans} OR mapContains(dimensions, ${key}) AND ${equals(`dimensions[${key}]`, value)}`
  }
}

function valueSql(by: Exclude<Separator, { attribute: string }>): string {
  return 'column' in by ? `ifNull(toString(${by.column}), '')` : dimensionSql(by.dimension)
}
