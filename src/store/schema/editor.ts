import type { Engine } from '../engine/engine.ts'
import { identifier } from '../sql.ts'
import { createTableStatements, localName, type Placement, qualified } from './ddl.ts'
import type { Table } from './table.ts'

/** Changes tables, on one server or on every server of a cluster. */
export class SchemaEditor {
  constructor(
    readonly placement: Placement,
    /** Each statement goes to all of these: one, unless the cluster has no Keeper to pass it on. */
    readonly engines: readonly Engine[],
  ) {}

  async run(statement: string): Promise<void> {
    for (const engine of this.engines) await engine.command(statement)
  }

  createDatabase(): Promise<void> {
    const { database, onCluster } = this.placement
    return this.run(`CREATE DATABASE IF NOT EXISTS ${identifier(database)} ${onCluster} ENGINE = Atomic`)
  }

  async createTable(table: Table): Promise<void> {
    for (const statement of createTableStatements(this.placement, table)) await this.run(statement)
  }

  /** Alters the table that holds the rows. */
  alter(table: Table, change: string): Promise<void> {
    const local = qualified(this.placement, localName(this.placement, table))
    return this.run(`ALTER TABLE ${local} ${this.placement.onCluster} ${change}`)
  }
}
