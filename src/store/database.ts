import { isPassing, messageOf, RetryableError, UserError } from '../support/errors.ts'
import { type Engine, type InsertTarget, selectAll } from './engine/engine.ts'
import { writeError } from './engine/errors.ts'
import { GroupCommit } from './group-commit.ts'
import { ReplicaLag } from './replica-lag.ts'
import { checkpoints } from './schema/bookkeeping.ts'
import { qualified } from './schema/ddl.ts'
import type { Table } from './schema/table.ts'
import { idLists, ON_ONE_THREAD, timeText } from './sql.ts'

/** A lone surrogate in JSON, for which ClickHouse would refuse the whole insert; or an escaped backslash, to skip. */
const LONE_SURROGATE = /\\ud[89a-f][\da-f]{2}|(\\\\)/g

function jsonRow(row: object): Buffer {
  const line = `${JSON.stringify(row)}\n`
  return Buffer.from(
    line.includes('\\ud') ? line.replace(LONE_SURROGATE, (_, backslash) => backslash ?? '\uFFFD') : line,
  )
}

export interface DatabaseOptions {
  /** For a server, which may have replicas: the name of this process. */
  readonly node?: string
  /** For a user who may read the views alone: those that stand in for tables. */
  readonly views?: ReadonlyMap<Table, string>
}

/** Reads and writes the tables of one database. */
export class Database {
  /** For each table whose last write failed, when it did, by `performance.now()`. */
  readonly refusals = new Map<string, number>()
  private readonly commits = new Map<string, GroupCommit>()
  private readonly lag: ReplicaLag | undefined

  constructor(
    readonly engine: Engine,
    readonly name: string,
    private readonly options: DatabaseOptions = {},
  ) {
    const { node } = options
    if (node !== undefined)
      this.lag = new ReplicaLag(engine, qualified({ database: name }, checkpoints.name), `marker/${node}`)
  }

  /** The table's full name, for a statement. */
  nameOf(table: Table): string {
    const { views } = this.options
    const name = views ? views.get(table) : table.name
    if (name !== undefined) return qualified({ database: this.name }, name)
    throw new UserError(
      `This ClickHouse user may read only the views, which serve "query" and "findings". For more, grant it SELECT ON ${this.name}.*`,
    )
  }

  /** Resolves when the rows are stored; concurrent calls share an insert. A permanent error is the fault of these rows. */
  async write(table: Table, rows: readonly object[]): Promise<void> {
    const written_at = timeText(Date.now())
    const encoded = rows.map((row) => jsonRow({ written_at, ...row }))
    const target = { into: this.nameOf(table), format: 'JSONEachRow' } as const
    try {
      await this.commit(target, encoded)
    } catch (error) {
      if (isPassing(error)) throw error
      // The guilty row may have been another caller's.
      await this.engine.insert(target, Buffer.concat(encoded)).catch((again) => {
        throw writeError(again, this.engine.location)
      })
    }
  }

  /** For RowBinary rows with these columns, `written_at` among them. Whatever fails, their sender must try again. */
  async writeBinary(table: Table, columns: readonly string[], rows: Iterable<Uint8Array>): Promise<void> {
    try {
      await this.commit({ into: `${this.nameOf(table)} (${columns.join(', ')})`, format: 'RowBinary' }, rows)
    } catch (error) {
      throw isPassing(error) ? error : new RetryableError(messageOf(error), 'unavailable')
    }
  }

  select<Row>(sql: string): Promise<Row[]> {
    return selectAll(this.engine, sql)
  }

  /** Runs the query on as many lists for `IN` as the ids need. */
  selectByIds<Row>(ids: Iterable<string>, query: (list: string) => string): Promise<Row[]> {
    return this.selectAll(idLists(ids).map(query))
  }

  /** The rows of several small queries. */
  async selectAll<Row>(queries: readonly string[]): Promise<Row[]> {
    const results: Row[][] = []
    for (const query of queries) results.push(await this.select<Row>(`${query} ${ON_ONE_THREAD}`))
    return results.flat()
  }

  /** Resolves when every write made so far has been stored or refused. */
  async settled(): Promise<void> {
    await Promise.all([...this.commits.values()].map((commit) => commit.settled()))
  }

  private async commit(target: InsertTarget, rows: Iterable<Uint8Array>): Promise<void> {
    const commit = this.commits.get(target.into) ?? new GroupCommit((group) => this.engine.insert(target, group))
    this.commits.set(target.into, commit)
    try {
      if (!(await commit.add(rows))) return
      await this.lag?.caughtUp()
      this.refusals.delete(target.into)
    } catch (error) {
      const failure = writeError(error, this.engine.location)
      if (isPassing(failure)) this.refusals.set(target.into, performance.now())
      throw failure
    }
  }
}
