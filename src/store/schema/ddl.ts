import { identifier, quote } from '../sql.ts'
import { type Table, TIME } from './table.ts'

export interface Cluster {
  readonly name: string
  readonly replicated: boolean
}

/** Where the tables live. */
export interface Placement {
  readonly database: string
  readonly cluster?: Cluster
  /** `ON CLUSTER …` where ClickHouse itself takes a statement to every server, and otherwise empty. */
  readonly onCluster: string
}

/**
 * Parts that a merge or an erasure has replaced leave the disk in seconds, not after eight minutes. That is safe in a
 * power cut only because the part that replaces them is flushed first.
 */
const PROMPT_REMOVAL = { old_parts_lifetime: 3, min_rows_to_fsync_after_merge: 1 }
const FREQUENT_CLEANUP = { cleanup_delay_period: 1, max_cleanup_delay_period: 2, cleanup_delay_period_random_add: 0 }

export function qualified({ database }: Pick<Placement, 'database'>, name: string): string {
  return `${identifier(database)}.${identifier(name)}`
}

/** The table that holds the rows. On a cluster, the table's own name is a Distributed table over these. */
export function localName(placement: Placement, table: Table): string {
  return placement.cluster ? `${table.name}_local` : table.name
}

export function settingsList(settings: Readonly<Record<string, number>>): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name} = ${value}`)
    .join(', ')
}

function engineOf({ database, cluster }: Placement, table: Table): string {
  const version = table.version ? [table.version] : []
  if (!cluster?.replicated) return `ReplacingMergeTree(${version.join()})`
  const path = quote(`/clickhouse/tables/{shard}/${database}/${table.name}`)
  return `ReplicatedReplacingMergeTree(${[path, "'{replica}'", ...version].join(', ')})`
}

export function columnDefinition(name: string, definition: string): string {
  return `${identifier(name)} ${withCodec(definition)}`
}

function withCodec(definition: string): string {
  return definition.includes('CODEC(') ? definition : `${definition} CODEC(ZSTD(1))`
}

export function createTableStatements(placement: Placement, table: Table): string[] {
  const local = qualified(placement, localName(placement, table))
  const elements = [
    ...Object.entries({ written_at: `${TIME} CODEC(Delta, ZSTD(1))`, ...table.columns }).map(([name, definition]) =>
      columnDefinition(name, definition),
    ),
    ...Object.entries(table.indexes ?? {}).map(([name, definition]) => `INDEX ${name} ${definition}`),
  ]
  const settings = {
    ...PROMPT_REMOVAL,
    // Replicas keep the default, since each round asks Keeper.
    ...(placement.cluster?.replicated ? {} : FREQUENT_CLEANUP),
    ttl_only_drop_parts: table.daily ? 1 : 0,
    ...table.settings,
  }
  const statements = [
    `CREATE TABLE IF NOT EXISTS ${local} ${placement.onCluster} (${elements.join(', ')})
     ENGINE = ${engineOf(placement, table)} ${table.daily ? 'PARTITION BY toDate(written_at)' : ''}
     ORDER BY (${table.key}) SETTINGS ${settingsList(settings)}`,
  ]
  if (placement.cluster) {
    const target = [placement.cluster.name, placement.database, localName(placement, table)].map(quote).join(', ')
    statements.push(
      `CREATE TABLE IF NOT EXISTS ${qualified(placement, table.name)} ${placement.onCluster} AS ${local}
       ENGINE = Distributed(${target}, cityHash64(${table.shardBy}))`,
    )
  }
  return statements
}
