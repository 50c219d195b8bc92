import { UserError } from '../support/errors.ts'
import { type Engine, selectAll } from './engine/engine.ts'
import type { Placement } from './schema/ddl.ts'
import { identifier, quote } from './sql.ts'

/** `isAddressedOneByOne`: we send each statement to every server ourselves. */
export async function findPlacement(
  engine: Engine,
  database: string,
  cluster: string | undefined,
  isAddressedOneByOne: boolean,
): Promise<Placement> {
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
