import {
  type ClickHouseClient,
  type ClickHouseClientConfigOptions,
  ClickHouseLogLevel,
  createClient,
} from '@clickhouse/client'
import { messageOf, UserError } from '../../support/errors.ts'
import { identifier, quote } from '../sql.ts'
import type { ClientSource, Lease } from './client-engine.ts'
import { formatOf, type ReadOnlyQuery, readOnlySettings, SESSION_SETTINGS, type SessionSettings } from './engine.ts'
import { Pool } from './pool.ts'

type Chdb = typeof import('chdb/connection')

/** A running statement holds one of Node's four pool threads, which files, DNS and zlib also need. */
const SESSIONS = { read: 2, write: 2 }

async function loadChdb(): Promise<Chdb> {
  try {
    return await import('chdb/connection')
  } catch (error) {
    throw new UserError(
      `The embedded ClickHouse (the chdb package) cannot be loaded: ${messageOf(error).split('\n')[0]}. ` +
        'It runs on Linux and macOS. Install spanwatch with its optional dependencies, or use --clickhouse URL.',
    )
  }
}

/** ClickHouse in this process. A session runs one statement at a time, off the main thread. */
export class EmbeddedSource implements ClientSource {
  readonly secrets = []
  private readonly pools: Record<'read' | 'write', Pool<ClickHouseClient>>
  private isClosed = false

  private constructor(
    private readonly chdb: Chdb,
    readonly location: string,
    private readonly path: string,
  ) {
    const connect = async () => (await this.connect()).client
    this.pools = { read: new Pool(SESSIONS.read, connect), write: new Pool(SESSIONS.write, connect) }
  }

  /** Takes the directory's lock, and keeps it until `close`. */
  static async open(directory: string, path: string): Promise<EmbeddedSource> {
    const source = new EmbeddedSource(await loadChdb(), directory, path)
    const lease = await source.lease('read')
    lease.release()
    return source
  }

  async lease(purpose: 'read' | 'write'): Promise<Lease> {
    if (this.isClosed) throw new Error('the store is closed')
    const pool = this.pools[purpose]
    const client = await pool.take()
    return { client, release: () => pool.give(client) }
  }

  /** On a session of its own, since `readonly` can never be taken off one. */
  async *readOnly(query: ReadOnlyQuery, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    if (this.isClosed) throw new Error('the store is closed')
    const { client, connection } = await this.connect(readOnlySettings(query))
    try {
      await client.command({ query: `USE ${identifier(query.database)}` })
      if (query.shape === 'table') {
        // The client would hold the whole result in memory.
        for await (const chunk of connection.chdb.queryStream(query.sql, { format: formatOf(query), signal })) {
          yield chunk.raw()
        }
      } else {
        const { stream } = await client.exec({
          query: query.sql,
          query_params: query.parameters,
          clickhouse_settings: { default_format: 'JSONEachRow' },
        })
        yield* stream
      }
    } finally {
      await client.close()
    }
  }

  async close(): Promise<void> {
    if (this.isClosed) return
    this.isClosed = true
    const clients = await Promise.all([this.pools.read.drain(), this.pools.write.drain()])
    for (const client of clients.flat()) await client.close()
  }

  private async connect(settings: SessionSettings = {}) {
    const connection = this.chdb.createChdbConnection({ path: this.path })
    // chdb is typed against its own copy of the client's types.
    const typed = connection as unknown as ClickHouseClientConfigOptions['connection']
    const client = createClient({ connection: typed, log: { level: ClickHouseLogLevel.OFF } })
    const assignments = Object.entries({ ...SESSION_SETTINGS, ...settings }).map(
      ([name, value]) => `${name} = ${quote(String(value))}`,
    )
    await client.command({ query: `SET ${assignments.join(', ')}` })
    return { client, connection }
  }
}
