import { setTimeout as sleep } from 'node:timers/promises'
import { identifier, ON_ONE_THREAD } from '../sql.ts'

export interface Control {
  command(statement: string): Promise<void>
  select<Row>(query: string): Promise<Row[]>
}

const INTERVAL_MS = 1000
const POLL_MS = 20
/** A query that is still reading a part keeps it on the disk. */
const MAX_POLLS = 10
/** A little more than the tables' `old_parts_lifetime`, before which ClickHouse deletes nothing. */
const RIPE_SECONDS = 4

const MERGING = 'SELECT database, table FROM system.merges'
const RIPE = `SELECT DISTINCT database, table FROM system.parts
  WHERE NOT active AND remove_time <= now() - ${RIPE_SECONDS}`

/**
 * Deletes the parts that merges have replaced, once those merges are known to have written whole files. Left to
 * itself ClickHouse deletes them by the clock, which runs on while this process is frozen and cannot look.
 */
export class PartSweeper {
  private dueAt = 0

  constructor(private readonly control: Control) {}

  /** Call it whenever tables have been opened. */
  hold(): Promise<void> {
    return this.control.command('SYSTEM STOP CLEANUP')
  }

  /** `isSound` tells whether no write has failed. Merges are left stopped if `areMergesStopped`. */
  async sweep(isSound: () => Promise<boolean>, areMergesStopped: boolean): Promise<void> {
    if (performance.now() < this.dueAt) return
    this.dueAt = performance.now() + INTERVAL_MS
    await this.hold()
    // Stopping a table's merges would cancel those under way.
    const idle = await this.tablesOf(`${RIPE} AND (database, table) NOT IN (${MERGING})`)
    if (idle.length === 0) return
    try {
      await this.forEach(idle, 'STOP MERGES')
      const merging = await this.tablesOf(MERGING)
      const settled = idle.filter((table) => !merging.includes(table))
      if (!(await isSound())) return
      await this.forEach(settled, 'START CLEANUP')
      for (let polls = 0; polls < MAX_POLLS; polls++) {
        await sleep(POLL_MS)
        if (!(await this.tablesOf(RIPE)).some((table) => settled.includes(table))) break
      }
    } finally {
      await this.hold()
      if (!areMergesStopped) await this.control.command('SYSTEM START MERGES')
    }
  }

  private async forEach(tables: readonly string[], action: string): Promise<void> {
    for (const table of tables) await this.control.command(`SYSTEM ${action} ${table}`)
  }

  private async tablesOf(query: string): Promise<string[]> {
    const rows = await this.control.select<{ database: string; table: string }>(`${query} ${ON_ONE_THREAD}`)
    return rows.map(({ database, table }) => `${identifier(database)}.${identifier(table)}`)
  }
}
