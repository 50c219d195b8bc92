import type { Logger } from '../../support/log.ts'
import type { StorageSettings } from '../settings.ts'
import { versions } from './bookkeeping.ts'
import { calls } from './calls.ts'
import { localName, settingsList } from './ddl.ts'
import { SchemaEditor } from './editor.ts'
import { despiteRaces, listTables } from './migrate.ts'
import { TABLES } from './migrations.ts'
import { logs, spans } from './records.ts'
import { traces } from './results.ts'
import type { Table } from './table.ts'

const RETENTION = /TTL toDateTime\(written_at\) \+ toIntervalDay\((\d+)\)/
/** A merge holds a block of each of its parts in memory, and the blocks of records are large. */
const FEW_PARTS = { max_parts_to_merge_at_once: 8 }
/** Merging a dozen parts at once, in place of five, writes each row again about half as often. */
const MANY_PARTS = { merge_selector_base: 12 }
const MERGES = new Map<Table, Record<string, number>>([
  [spans, FEW_PARTS],
  [logs, FEW_PARTS],
  [traces, MANY_PARTS],
  [calls, MANY_PARTS],
])

function fsyncSettings(isOn: boolean): Record<string, number> {
  const value = isOn ? 1 : 0
  return { fsync_after_insert: value, fsync_part_directory: value }
}

async function applyOnServer(schema: SchemaEditor, settings: StorageSettings, logger: Logger): Promise<void> {
  const [engine] = schema.engines
  if (!engine) return
  const stored = await listTables(engine, schema.placement.database)
  const definitionOf = (table: Table): string =>
    stored.find(({ name }) => name === localName(schema.placement, table))?.engine_full ?? ''
  const retentionOf = (table: Table): number => Number(RETENTION.exec(definitionOf(table))?.[1] ?? 0)
  // A node that starts without the setting must not undo a promise to delete. A new table follows the spans.
  const wanted = settings.retention_days ?? retentionOf(spans)
  const changes = new Set<string>()
  for (const table of [...TABLES, versions]) {
    const definition = definitionOf(table)
    // ClickHouse Cloud's tables are in object storage, which has no cache to flush.
    if (!definition.startsWith('Shared') && definition.includes('fsync_after_insert = 1') !== settings.fsync) {
      await schema.alter(table, `MODIFY SETTING ${settingsList(fsyncSettings(settings.fsync))}`)
    }
    if (table.keptForEver || retentionOf(table) === wanted) continue
    const ttl = `MODIFY TTL toDateTime(written_at) + toIntervalDay(${wanted})`
    await schema.alter(table, wanted === 0 ? 'REMOVE TTL' : ttl)
    changes.add(table.name)
  }
  if (changes.size > 0) logger.info('Changed the retention', { days: wanted })
}

/** For the embedded engine, whose merges share time and memory with the checks. A server is left as it is set up. */
export async function limitMerges(schema: SchemaEditor): Promise<void> {
  for (const engine of schema.engines) {
    const stored = await listTables(engine, schema.placement.database)
    for (const [table, settings] of MERGES) {
      const setting = settingsList(settings)
      const isSet = stored.some(({ name, engine_full }) => name === table.name && engine_full.includes(setting))
      if (!isSet) await schema.alter(table, `MODIFY SETTING ${setting}`)
    }
  }
}

/** Makes the tables follow `fsync` and `retention_days`. Changes nothing where they already do. */
export async function applyPolicies(schema: SchemaEditor, settings: StorageSettings, logger: Logger): Promise<void> {
  for (const engine of schema.engines) {
    await despiteRaces(() => applyOnServer(new SchemaEditor(schema.placement, [engine]), settings, logger))
  }
}
