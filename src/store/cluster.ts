import { UserError } from '../support/errors.ts'
import { type Engine, selectAll } from './engine/engine.ts'
import { versions } from './schema/bookkeeping.ts'
import type { Placement } from './schema/ddl.ts'
import { listTables } from './schema/migrate.ts'
import { identifier, quote } from './sql.ts'

/** The cluster that the tables were made for: null if for none, and undefined if there are no tables yet. */
async function storedCluster(engine: Engine, database: string): Promise<string | null | undefined> {
  const table = (await listTables(engine, database)).find(({ name }) => name === versions.name)
  return table && (/^Distributed\('([^']+)'/.exec(table.engine_full)?.[1] ?? null)
}

/** `isAddressedOneByOne`: we send each statement to every server ourselves. */
export async function findPlacement(
  engine: Engine,
  database: string,
  wanted: string | undefined,
  isAddressedOneByOne: boolean,
): Promise<Placement> {
  const stored = await storedCluster(engine, database)
  if (wanted !== undefined && stored !== undefined && stored !== wanted) {
    throw new UserError(
      `The database "${database}" was made for ${stored ? `the cluster "${stored}"` : 'one server'}, not for "${wanted}". ` +
        'Change storage.cluster, or use a new database.',
    )
  }
  const cluster = stored ?? wanted
  if (cluster === undefined) return { database, onCluster: '' }
  const [row] = await selectAll<{ replicas: number }>(
    engine,
    `SELECT max(replica_num) AS replicas FROM system.clusters WHERE cluster = ${quote(cluster)}`,
  )
  if (!row?.replicas) {
    throw new UserError(
      `ClickHouse at ${engine.location} has no cluster named "${cluster}". Set storage.cluster to a name in system.clusters.`,
    )
  }
  return {
    database,
    cluster: { name: cluster, replicated: row.replicas > 1 },
    onCluster: isAddressedOneByOne ? '' : `ON CLUSTER ${identifier(cluster)}`,
  }
}
