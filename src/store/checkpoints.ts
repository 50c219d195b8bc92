import type { Database } from './database.ts'
import { checkpoints } from './schema/bookkeeping.ts'
import { quote } from './sql.ts'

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

  async getNumber(name: string): Promise<number | undefined> {
    const text = await this.getText(name)
    return text === undefined ? undefined : Number(text)
  }
}
