/**
 * A table beneath the views. Its engine, its place on a cluster, its retention and its erasure all follow from this.
 * Every table also has `written_at`, which `Database.write` fills in.
 */
export interface Table {
  /** Starts with `sw_`, so that it can share a database. */
  readonly name: string
  /** Each column's name, and the rest of its definition. */
  readonly columns: Readonly<Record<string, string>>
  /** The columns that its view leaves out, besides those that ClickHouse derives. */
  readonly hidden?: readonly string[]
  /** The derived columns that its view shows. */
  readonly shown?: readonly string[]
  /** The sort key. Rows with the same key are one row. */
  readonly key: string
  /** Among rows with one key, the highest value of this column wins. Without it, or on a tie, the last written does. */
  readonly version?: string
  /** Each skipping index's name, and the rest of its definition. */
  readonly indexes?: Readonly<Record<string, string>>
  /** What picks the shard. It must be the same for all rows with one key. */
  readonly shardBy: string
  /** A partition for each day, so that retention drops whole files. For large tables whose rows never change. */
  readonly daily?: boolean
  /** Exempt from retention. */
  readonly keptForEver?: boolean
  /** The condition on the rows to erase with the traces in `traceIds`, a list for `IN`. Null if it holds none. */
  readonly erasedWith: ((traceIds: string) => string) | null
  /** MergeTree settings. */
  readonly settings?: Readonly<Record<string, number>>
}

/** What users query. */
export interface View {
  readonly name: string
  /** `from` gives a table's full name. */
  select(from: (table: Table) => string): string
}

export const TIME = "DateTime64(3, 'UTC')"
export const LABEL = 'LowCardinality(String)'
export const OPTIONAL_LABEL = 'LowCardinality(Nullable(String))'
/** Most ids that are looked up are absent, and a query asks for hundreds: so false positives must be rare. */
export const ID_FILTER = 'TYPE bloom_filter(0.0001) GRANULARITY 1'
export const RANGE_FILTER = 'TYPE minmax GRANULARITY 1'

export function byTraceId(traceIds: string): string {
  return `trace_id IN ${traceIds}`
}

/** As opposed to the columns that ClickHouse derives. */
export function writtenColumns(table: Table): string[] {
  return Object.keys(table.columns).filter((name) => !table.columns[name]?.includes('MATERIALIZED'))
}
