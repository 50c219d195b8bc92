import { type Engine, type InsertTarget, selectAll } from './engine/engine.ts'
import { asRetryable } from './engine/errors.ts'
import { GroupCommit } from './group-commit.ts'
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

/** Reads and writes the tables of one database. */
export class Database {
  /** For each table whose last write failed, when it did, by `performance.now()`. */
  readonly refusals = new Map<string, number>()
  private readonly commits = new Map<string, GroupCommit>()

  constructor(
    readonly engine: Engine,
    readonly name: string,
  ) {}

  /** The table's full name, for a statement. */
  nameOf(table: Table): string {
    return qualified({ database: this.name }, table.name)
  }

  /** Resolves when the rows are stored; concurrent calls share an insert. Rejects only with `RetryableError`. */
  async write(table: Table, rows: readonly object[]): Promise<void> {
    const written_at = timeText(Date.now())
    const encoded = rows.map((row) => jsonRow({ written_at, ...row }))
    await this.commit({ into: this.nameOf(table), format: 'JSONEachRow' }, encoded)
  }

  /** As `write`, for RowBinary rows with these columns, `written_at` among them. */
  writeBinary(table: Table, columns: readonly string[], rows: Iterable<Uint8Array>): Promise<void> {
    return this.commit({ into: `${this.nameOf(table)} (${columns.join(', ')})`, format: 'RowBinary' }, rows)
  }

  select<Row>(sql: string): Promise<Row[]> {
    return selectAll(this.engine, sql)
  }

  /** Runs the query on as many lists for `IN` as the ids need. */
  async selectByIds<Row>(ids: Iterable<string>, query: (list: string) => string): Promise<Row[]> {
    const results: Row[][] = []
    for (const list of idLists(ids)) results.push(await this.select<Row>(`${query(list)} ${ON_ONE_THREAD}`))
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
      if (await commit.add(rows)) this.refusals.delete(target.into)
    } catch (error) {
      this.refusals.set(target.into, performance.now())
      throw asRetryable(error, this.engine.location)
    }
  }
}
