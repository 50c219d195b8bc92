import type { Database } from './database.ts'
import { checkpoints } from './schema/bookkeeping.ts'
import { hasPrefix, quote } from './sql.ts'

/** Named values that outlive the process. The last one set wins. */
export class Checkpoints {
  constructor(private readonly database: Database) {}

  set(name: string, value: number | string): Promise<void> {
    return this.database.write(checkpoints, [{ name, value: String(value) }])
  }

  async getText(name: string): Promise<string | undefined> {
    const sql = `SELECT value FROM ${this.database.nameOf(checkpoints)} FINAL WHERE name = ${quote(name)}`
    const [row] = await this.database.select<{ value: string }>(sql)
    return row?.value
  }

  /** Those whose names begin with the prefix, by the rest of the name. */
  async under(prefix: string): Promise<Map<string, string>> {
    const rows = await this.database.select<{ name: string; value: string }>(
      `SELECT name, value FROM ${this.database.nameOf(checkpoints)} FINAL WHERE ${hasPrefix('name', prefix)}`,
    )
    return new Map(rows.map(({ name, value }) => [name.slice(prefix.length), value]))
  }

  async getNumber(name: string): Promise<number | undefined> {
    const text = await this.getText(name)
    return text === undefined ? undefined : Number(text)
  }
}
