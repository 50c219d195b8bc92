import { type Engine, selectAll } from './engine/engine.ts'
import { asRetryable } from './engine/errors.ts'
import { GroupCommit } from './group-commit.ts'
import { qualified } from './schema/ddl.ts'
import type { Table } from './schema/table.ts'
import { idLists, timeText } from './sql.ts'

/** How JSON.stringify writes a lone surrogate. ClickHouse would refuse the whole insert for it. */
const LONE_SURROGATE = /(?<!\\)((?:\\\\)*)\\ud[89a-f][\da-f]{2}/g

/** The line with each lone surrogate replaced by U+FFFD, or the same string if it has none. */
export function wellFormed(line: string): string {
  return line.includes('\\ud') ? line.replace(LONE_SURROGATE, '$1\uFFFD') : line
}

/** Reads and writes the tables of one database. */
export class Database {
  private readonly commits = new Map<Table, GroupCommit>()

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
    await this.writeLines(
      table,
      rows.map((row) => wellFormed(JSON.stringify({ written_at, ...row }))),
    )
  }

  /** As `write`, for rows that are well-formed JSON already, `written_at` included. */
  async writeLines(table: Table, lines: readonly string[]): Promise<void> {
    let commit = this.commits.get(table)
    if (!commit) {
      commit = new GroupCommit((rows) => this.engine.insert(this.nameOf(table), rows))
      this.commits.set(table, commit)
    }
    try {
      await commit.add(lines)
    } catch (error) {
      throw asRetryable(error, this.engine.location)
    }
  }

  select<Row>(sql: string): Promise<Row[]> {
    return selectAll(this.engine, sql)
  }

  /** Runs the query on as many lists for `IN` as the ids need. */
  async selectByIds<Row>(ids: Iterable<string>, query: (list: string) => string): Promise<Row[]> {
    const results: Row[][] = []
    for (const list of idLists(ids)) results.push(await this.select<Row>(query(list)))
    return results.flat()
  }

  /** Resolves when every write made so far has been stored or refused. */
  async settled(): Promise<void> {
    await Promise.all([...this.commits.values()].map((commit) => commit.settled()))
  }
}
