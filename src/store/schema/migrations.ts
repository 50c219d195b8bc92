import { checkpoints, outbox, setAside } from './bookkeeping.ts'
import { calls, callViews } from './calls.ts'
import type { SchemaEditor } from './editor.ts'
import { logs, spans } from './records.ts'
import { embeddings, embeddingUses, findings, marks, metricValues, traces } from './results.ts'
import { frames, searches, searchesView } from './searches.ts'
import type { Table, View } from './table.ts'
import { toVersion2 } from './version-2.ts'
import { views } from './views.ts'

/** Every table, as it is today. Retention, fsync and erasure cover the tables in this list. */
export const TABLES: readonly Table[] = [
  spans,
  logs,
  findings,
  traces,
  calls,
  metricValues,
  embeddings,
  embeddingUses,
  marks,
  searches,
  frames,
  outbox,
  setAside,
  checkpoints,
]

/** Every view, as it is today. They are made again after any migration. */
export const VIEWS: readonly View[] = [...views, ...callViews, searchesView]

export type Migration = (schema: SchemaEditor) => Promise<void>

/**
 * The migration at index N makes version N + 1. Several processes may run one at once, and a crash may cut it short,
 * so each of its statements must be safe to run again (`ADD COLUMN IF NOT EXISTS`). Never remove one.
 */
export const MIGRATIONS: readonly Migration[] = [
  async (schema) => {
    for (const table of TABLES) await schema.createTable(table)
  },
  toVersion2,
]
