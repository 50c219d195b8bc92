import pRetry from 'p-retry'
import type { Engine } from '../engine/engine.ts'
import { identifier } from '../sql.ts'
import { columnDefinition, createTableStatements, localName, type Placement, qualified } from './ddl.ts'
import { type Table, writtenColumns } from './table.ts'

/** What ClickHouse says of a mutation while merges are stopped, as engine/part-sweeper.ts has them for a moment. */
export const MERGES_PAUSED = /Cancelled mutating parts/
const THROUGH_A_PAUSE = {
  retries: 7,
  minTimeout: 50,
  shouldRetry: ({ error }: { error: Error }) => MERGES_PAUSED.test(error.message),
}

/** Changes tables, on one server or on every server of a cluster. */
export class SchemaEditor {
  constructor(
    readonly placement: Placement,
    /** Each statement goes to all of these: one, unless the cluster has no Keeper to pass it on. */
    readonly engines: readonly Engine[],
  ) {}

  async run(statement: string): Promise<void> {
    for (const engine of this.engines) await pRetry(() => engine.command(statement), THROUGH_A_PAUSE)
  }

  /** With the server's own engine, since ClickHouse Cloud refuses to be told one. */
  createDatabase(): Promise<void> {
    const { database, onCluster } = this.placement
    return this.run(`CREATE DATABASE IF NOT EXISTS ${identifier(database)} ${onCluster}`)
  }

  async createTable(table: Table): Promise<void> {
    for (const statement of createTableStatements(this.placement, table)) await this.run(statement)
  }

  /** Adds those of these columns that are missing, as the table's description has them. */
  async addColumns(table: Table, names: readonly string[]): Promise<void> {
    const { placement } = this
    const added = Object.entries(table.columns).filter(([name]) => names.includes(name))
    const change = added.map((column) => `ADD COLUMN IF NOT EXISTS ${columnDefinition(...column)}`).join(', ')
    await this.alter(table, change)
    if (placement.cluster)
      await this.run(`ALTER TABLE ${qualified(placement, table.name)} ${placement.onCluster} ${change}`)
  }

  /**
   * Writes the rows that meet the condition again, with these columns changed. They take the place of the old rows,
   * unless a higher version has been written meanwhile. Unlike a mutation, it leaves the other rows' files alone.
   */
  async rewrite(table: Table, changes: Readonly<Record<string, string>>, condition: string): Promise<void> {
    const name = qualified(this.placement, table.name)
    const columns = ['written_at', ...writtenColumns(table)]
    const values = columns.map((column) => changes[column] ?? column)
    await this.engines[0]?.command(
      `INSERT INTO ${name} (${columns.join(', ')}) SELECT ${values.join(', ')} FROM ${name} FINAL WHERE ${condition}`,
    )
  }

  /** Alters the table that holds the rows. */
  alter(table: Table, change: string): Promise<void> {
    const local = qualified(this.placement, localName(this.placement, table))
    return this.run(`ALTER TABLE ${local} ${this.placement.onCluster} ${change}`)
  }
}
