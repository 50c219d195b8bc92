import type { ImportSettings } from '../../config/import-settings.ts'
import { DecodeError } from '../../otlp/decoding.ts'
import type { Batch } from '../../otlp/types.ts'
import { ClientEngine } from '../../store/engine/client-engine.ts'
import { type Engine, QueryError, selectAll } from '../../store/engine/engine.ts'
import { parseServerUrl, ServerSource } from '../../store/engine/server.ts'
import { qualified } from '../../store/schema/ddl.ts'
import { storageSettings } from '../../store/settings.ts'
import { allOf, equals, integer, quote, type TimeRange, within } from '../../store/sql.ts'
import { UserError } from '../../support/errors.ts'
import { digest } from '../../support/hash.ts'
import { type Layout, LOGS, RowReader, SPANS } from './collector-rows.ts'

/** Rows are counted, and read, by stretches of this length. */
export const BUCKET_MS = 10_000
const DAY_MS = 86_400_000
const DEFAULT_DATABASE = 'default'
const DEFAULT_LOGS_TABLE = 'otel_logs'
/** A count over a day of a large table may take a while before its first row. */
const TIMEOUT_SECONDS = 300
const BUCKET = `intDiv(toUInt32(toDateTime(Timestamp)), ${BUCKET_MS / 1000})`

interface SourceTable {
  readonly name: string
  readonly signal: keyof Batch
  /** The names of the columns that it has of those that are read, and how to select each. */
  readonly columns: readonly (readonly [name: string, sql: string])[]
  readonly condition: string
}

/** The tables of a Collector's ClickHouse exporter. It only ever reads them. */
export class CollectorTables {
  private constructor(
    private readonly engine: Engine,
    private readonly database: string,
    private readonly tables: readonly SourceTable[],
  ) {}

  /** `service` narrows both tables. */
  static async open(url: string, settings: ImportSettings, service: string | undefined): Promise<CollectorTables> {
    const address = parseServerUrl(url)
    const connection = { ...storageSettings.parse({}), tls: settings.tls, timeout_seconds: TIMEOUT_SECONDS }
    const engine = new ClientEngine(ServerSource.open(address, connection))
    const database = address.database ?? DEFAULT_DATABASE
    const { traces_table, logs_table } = settings
    try {
      const spans = await columnsOf(engine, database, traces_table, SPANS, true)
      const logs = await columnsOf(engine, database, logs_table ?? DEFAULT_LOGS_TABLE, LOGS, logs_table !== undefined)
      const ofService = equals('ServiceName', service)
      const tables: SourceTable[] = [
        { name: traces_table, signal: 'spans', columns: spans.columns, condition: allOf(ofService) },
        {
          name: logs_table ?? DEFAULT_LOGS_TABLE,
          signal: 'logs',
          columns: logs.columns,
          condition: allOf(ofService, isEvent(logs.types)),
        },
      ]
      return new CollectorTables(
        engine,
        database,
        tables.filter(({ columns }) => columns.length > 0),
      )
    } catch (error) {
      await engine.close()
      throw error instanceof QueryError
        ? new UserError(`ClickHouse at ${engine.location} refused: ${error.message}`)
        : error
    }
  }

  /** Tells this source from any other, and holds no secret. */
  get id(): string {
    return digest(
      JSON.stringify([
        this.engine.location,
        this.database,
        this.tables.map(({ name, condition }) => [name, condition]),
      ]),
    )
  }

  /** The parts of the range that have rows, a day at most each, oldest first. */
  async days(range: TimeRange): Promise<{ range: TimeRange; rows: number }[]> {
    const days = await this.count(`intDiv(${BUCKET}, ${DAY_MS / BUCKET_MS})`, range)
    const [since, until] = [
      new Date(range.since ?? 0).getTime(),
      range.until === undefined ? Infinity : new Date(range.until).getTime(),
    ]
    return days.map(([day, rows]) => ({
      range: { since: Math.max(since, day * DAY_MS), until: Math.min(until, (day + 1) * DAY_MS) },
      rows,
    }))
  }

  /** How many rows each bucket has, oldest first. A bucket is numbered by its start, in units of `BUCKET_MS`. */
  buckets(range: TimeRange): Promise<[bucket: number, rows: number][]> {
    return this.count(BUCKET, range)
  }

  /** The records of these buckets, which are in order, as far as they lie in the range. */
  async *read(
    buckets: readonly number[],
    range: TimeRange,
    onBadRow: (message: string) => void,
  ): AsyncGenerator<Batch> {
    const bounds = { since: (buckets[0] ?? 0) * BUCKET_MS, until: ((buckets.at(-1) ?? 0) + 1) * BUCKET_MS }
    const chosen = allOf(
      within('Timestamp', range),
      within('Timestamp', bounds),
      `${BUCKET} IN (${buckets.map(integer).join()})`,
    )
    for (const { name, signal, columns, condition } of this.tables) {
      // An alias that is also a column's name would change what the condition means.
      const selected = columns.map(([, sql], index) => `${sql} AS c${index}`).join(', ')
      for await (const lines of this.engine.query(
        `SELECT ${selected} FROM ${this.nameOf(name)} WHERE ${allOf(condition, chosen)}`,
      )) {
        const reader = new RowReader()
        const batch: Batch = { spans: [], logs: [] }
        for (const line of lines) {
          const cells = JSON.parse(line)
          const row = Object.fromEntries(columns.map(([column], index) => [column, cells[`c${index}`]]))
          try {
            if (signal === 'spans') batch.spans.push(reader.span(row))
            else batch.logs.push(reader.log(row))
          } catch (error) {
            if (!(error instanceof DecodeError)) throw error
            const time = new Date(Number(row.Timestamp) / 1e6).toISOString()
            onBadRow(`${name}, the row of ${time}: skipped: ${error.message}`)
          }
        }
        yield batch
      }
    }
  }

  close(): Promise<void> {
    return this.engine.close()
  }

  private async count(key: string, range: TimeRange): Promise<[number, number][]> {
    const counts = this.tables.map(
      ({ name, condition }) => `SELECT toUInt32(${key}) AS part, count() AS own FROM ${this.nameOf(name)}
        WHERE ${allOf(condition, within('Timestamp', range))} GROUP BY part`,
    )
    const sql = `SELECT part, toFloat64(sum(own)) AS rows FROM (${counts.join(' UNION ALL ')}) GROUP BY part ORDER BY part`
    return (await selectAll<{ part: number; rows: number }>(this.engine, sql)).map(({ part, rows }) => [part, rows])
  }

  private nameOf(table: string): string {
    return qualified({ database: this.database }, table)
  }
}

/** Most of such a table is applications' ordinary logs. Only a record in a trace, or an event, can tell of an agent. */
function isEvent(types: ReadonlyMap<string, string>): string {
  const isMap = types.get('LogAttributes')?.startsWith('Map')
  const isNamed = isMap ? "mapContains(LogAttributes, 'event.name')" : "has(JSONAllPaths(LogAttributes), 'event.name')"
  return `(${["TraceId != ''", ...(types.has('EventName') ? ["EventName != ''"] : []), isNamed].join(' OR ')})`
}

async function columnsOf(
  engine: Engine,
  database: string,
  table: string,
  layout: Layout,
  isNeeded: boolean,
): Promise<{ columns: SourceTable['columns']; types: ReadonlyMap<string, string> }> {
  const sql = `SELECT name, type FROM system.columns WHERE database = ${quote(database)} AND table = ${quote(table)}`
  const types = new Map(
    (await selectAll<{ name: string; type: string }>(engine, sql)).map(({ name, type }) => [name, type]),
  )
  const where = `${database}.${table} at ${engine.location}`
  if (types.size === 0 && isNeeded)
    throw new UserError(
      `There is no table ${where}, or this user may not read it. Name the database in the URL's path, and the table in import.traces_table or import.logs_table.`,
    )
  const missing = layout.required.filter((name) => !types.has(name))
  if (types.size > 0 && missing.length > 0)
    throw new UserError(`The table ${where} is not the Collector's: it lacks ${missing.join(', ')}.`)
  return { columns: Object.entries(layout.columns).filter(([name]) => types.has(name)), types }
}
