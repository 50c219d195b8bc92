import { setTimeout } from 'node:timers/promises'
import { UserError } from '../../support/errors.ts'
import { type Engine, QueryError, selectAll } from '../engine/engine.ts'
import { quote, timeText } from '../sql.ts'
import { versions } from './bookkeeping.ts'
import { qualified } from './ddl.ts'
import type { SchemaEditor } from './editor.ts'
import { MIGRATIONS, type Migration, VIEWS } from './migrations.ts'
import { findings, marks, traces } from './results.ts'
import type { Table } from './table.ts'

const OUR_VIEW = 'A spanwatch view'
/** So that a grant on a view is enough to read it. */
const AS_ITS_MAKER = 'DEFINER = CURRENT_USER SQL SECURITY DEFINER'
/** What ClickHouse answers when another process is making the same change. */
const RACE = /ALREADY_EXISTS|UNKNOWN_TABLE|UNKNOWN_DATABASE|CANNOT_ASSIGN_ALTER|DEADLOCK_AVOIDED/
const RACE_ATTEMPTS = 8
const RACE_PAUSE_MS = 100

export interface StoredTable {
  readonly name: string
  readonly engine: string
  readonly engine_full: string
  readonly comment: string
}

export function listTables(engine: Engine, database: string): Promise<StoredTable[]> {
  const sql = `SELECT name, engine, engine_full, comment FROM system.tables WHERE database = ${quote(database)}`
  return selectAll(engine, sql)
}

/** 0 where no migration has finished. Refuses a version that this release does not know. */
export async function storedVersion(engine: Engine, database: string, known = MIGRATIONS.length): Promise<number> {
  const tables = await listTables(engine, database)
  if (!tables.some(({ name }) => name === versions.name)) return 0
  const sql = `SELECT max(version) AS version FROM ${qualified({ database }, versions.name)}`
  const version = (await selectAll<{ version: number }>(engine, sql))[0]?.version ?? 0
  if (version > known) {
    throw new UserError(
      `The data at ${engine.location} has schema version ${version}, and this release knows up to ${known}. ` +
        'Nothing was changed. Upgrade spanwatch to open it.',
    )
  }
  return version
}

/** A view's own name, unless someone else's table has it, as a Collector's `otel_traces` may. */
export function viewName(name: string, tables: readonly StoredTable[]): string {
  const isTaken = tables.some((table) => table.name === name && table.comment !== OUR_VIEW)
  return isTaken ? `spanwatch_${name}` : name
}

/** For a user who can see our views but not the tables beneath: the view that stands in for each table that has one. */
export async function viewsAlone(engine: Engine, database: string): Promise<Map<Table, string> | undefined> {
  const tables = await listTables(engine, database)
  if (!tables.some(({ comment }) => comment === OUR_VIEW) || tables.some(({ name }) => name === versions.name))
    return undefined
  const isVisible = (name: string): boolean => tables.some((table) => table.name === name)
  const forFindings = isVisible(viewName('all_findings', tables)) ? 'all_findings' : 'findings'
  const standIns = [
    [findings, forFindings],
    [traces, 'traces'],
    [marks, 'marks'],
  ] as const
  return new Map(standIns.map(([table, view]) => [table, viewName(view, tables)]))
}

async function createViews({ placement, engines }: SchemaEditor): Promise<void> {
  for (const engine of engines) {
    const tables = await listTables(engine, placement.database)
    for (const view of VIEWS) {
      const name = viewName(view.name, tables)
      // With `ON CLUSTER`, another server may have a table that this one lacks: only replace what we saw to be ours.
      const isOurs = tables.some((table) => table.name === name && table.comment === OUR_VIEW)
      const create = isOurs ? 'CREATE OR REPLACE VIEW' : 'CREATE VIEW IF NOT EXISTS'
      const select = view.select((table) => qualified(placement, table.name))
      await engine.command(
        `${create} ${qualified(placement, name)} ${placement.onCluster} ${AS_ITS_MAKER} AS (${select}) COMMENT ${quote(OUR_VIEW)}`,
      )
    }
  }
}

export async function despiteRaces(change: () => Promise<void>): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await change()
    } catch (error) {
      if (attempt === RACE_ATTEMPTS || !(error instanceof QueryError && RACE.test(error.type))) throw error
      await setTimeout(RACE_PAUSE_MS * attempt)
    }
  }
}

/** Brings the database up to the last version. Versions are recorded last, so what a crash cuts short runs again. */
export function migrate(
  engine: Engine,
  schema: SchemaEditor,
  migrations: readonly Migration[] = MIGRATIONS,
): Promise<void> {
  return despiteRaces(async () => {
    const from = await storedVersion(engine, schema.placement.database, migrations.length)
    if (from === migrations.length) return
    await schema.createDatabase()
    await schema.createTable(versions)
    for (const [index, migration] of migrations.entries()) {
      if (index < from) continue
      await migration(schema)
      if (index === migrations.length - 1) await createViews(schema)
      const row = { version: index + 1, written_at: timeText(Date.now()) }
      const into = qualified(schema.placement, versions.name)
      await engine.insert({ into, format: 'JSONEachRow' }, Buffer.from(JSON.stringify(row)))
    }
  })
}
