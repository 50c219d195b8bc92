import { randomUUID } from 'node:crypto'
import { statfsSync } from 'node:fs'
import { rm } from 'node:fs/promises'
import { join } from 'node:path'
import {
  type ClickHouseClient,
  type ClickHouseClientConfigOptions,
  ClickHouseLogLevel,
  createClient,
} from '@clickhouse/client'
import { MEGABYTE } from '../../support/bytes.ts'
import { messageOf, UserError } from '../../support/errors.ts'
import { identifier, quote } from '../sql.ts'
import { type ClientSource, insertInline, type Lease } from './client-engine.ts'
import { DiskGuard } from './disk-guard.ts'
import {
  formatOf,
  type InsertTarget,
  type ReadOnlyQuery,
  readOnlySettings,
  SESSION_SETTINGS,
  type SessionSettings,
} from './engine.ts'
import { Pool } from './pool.ts'
import { Spool } from './spool.ts'

type Chdb = typeof import('chdb/connection') & Pick<typeof import('chdb'), 'Session' | 'drainPending'>

const QUERY_MEMORY_MB = 512
/**
 * A running statement holds one of Node's four pool threads. Queries that may take long can hold only two. Spans,
 * findings and summaries each have a session to write with.
 */
const SESSIONS = { read: 2, write: 3, select: 1, userQuery: 1 }

/** Handing a small insert to other threads costs more than making it. */
const WRITE_SETTINGS = { max_threads: 1, max_parsing_threads: 1 }

/** A query shares this process's memory. Grouping and sorting go on in files, and what cannot do so is stopped. */
const QUERY_LIMITS = {
  max_memory_usage: QUERY_MEMORY_MB * MEGABYTE,
  max_bytes_before_external_group_by: 96 * MEGABYTE,
  max_bytes_before_external_sort: 96 * MEGABYTE,
  max_bytes_ratio_before_external_group_by: 0,
  max_bytes_ratio_before_external_sort: 0,
  max_threads: 2,
}

async function loadChdb(): Promise<Chdb> {
  // Its allocator reads this as it loads. Otherwise it keeps what an insert or a merge has freed for five seconds.
  process.env.JE_MALLOC_CONF ??= 'dirty_decay_ms:300'
  try {
    const [connection, { Session, drainPending }] = await Promise.all([import('chdb/connection'), import('chdb')])
    return { ...connection, Session, drainPending }
  } catch (error) {
    throw new UserError(
      `The embedded ClickHouse (the chdb package) cannot be loaded: ${messageOf(error).split('\n')[0]}. ` +
        'It runs on Linux and macOS. Install spanwatch with it (see docs/install.md), or use --clickhouse URL.',
    )
  }
}

async function connect(chdb: Chdb, path: string, settings: SessionSettings = {}): Promise<ClickHouseClient> {
  // chdb is typed against its own copy of the client's types.
  const connection = chdb.createChdbConnection({ path }) as unknown as ClickHouseClientConfigOptions['connection']
  const client = createClient({ connection, log: { level: ClickHouseLogLevel.OFF } })
  const assignments = Object.entries({ ...SESSION_SETTINGS, ...settings }).map(
    ([name, value]) => `${name} = ${quote(String(value))}`,
  )
  await client.command({ query: `SET ${assignments.join(', ')}` })
  return client
}

/** ClickHouse in this process. A session runs one statement at a time, off the main thread. */
export class EmbeddedSource implements ClientSource {
  readonly secrets = []
  private readonly pools: Record<'read' | 'write', Pool<ClickHouseClient>>
  /** A read-only query gets a new session, since `readonly` can never be taken off one. These are turns to have one. */
  private readonly turns = {
    objects: new Pool(SESSIONS.select, async () => true),
    table: new Pool(SESSIONS.userQuery, async () => true),
  }
  private readonly closing = new AbortController()
  /** Node cannot exit while a statement holds one of its threads, as after `query | head` on an endless result. */
  private readonly onExit = () => {
    this.runNow("KILL QUERY WHERE Settings['readonly'] = '1' ASYNC")
    this.spool.remove()
  }

  private constructor(
    readonly location: string,
    private readonly connect: (settings?: SessionSettings) => Promise<ClickHouseClient>,
    /** Holds the lock, and is free to cancel a query while every other session is busy. */
    private readonly control: ClickHouseClient,
    private readonly spool: Spool,
    private readonly guard: DiskGuard,
    private readonly runNow: (sql: string) => void,
    private readonly drainPending: () => Promise<unknown>,
  ) {
    process.prependListener('exit', this.onExit)
    this.pools = {
      read: new Pool(SESSIONS.read, connect),
      write: new Pool(SESSIONS.write, () => connect(WRITE_SETTINGS)),
    }
  }

  /** Takes the directory's lock, and keeps it until `close`. */
  static async open(directory: string, path: string): Promise<EmbeddedSource> {
    const chdb = await loadChdb()
    const control = await connect(chdb, path)
    try {
      // As it comes, this database offers every file on the machine as a table.
      await control.command({ query: 'DETACH DATABASE IF EXISTS default' })
      // The last start left its definition of the empty stand-in, and ClickHouse will not write over it.
      await rm(join(path, 'metadata', 'default.sql'), { force: true })
      await control.command({ query: 'CREATE DATABASE IF NOT EXISTS default ENGINE = Memory' })
      const runNow = (sql: string) => void new chdb.Session(path).query(sql)
      const spool = new Spool(path)
      const guard = new DiskGuard(path, control, spool)
      await guard.start()
      return new EmbeddedSource(
        directory,
        (settings) => connect(chdb, path, settings),
        control,
        spool,
        guard,
        runNow,
        chdb.drainPending,
      )
    } catch (error) {
      await control.close()
      throw error
    }
  }

  async lease(purpose: 'read' | 'write'): Promise<Lease> {
    this.closing.signal.throwIfAborted()
    this.guard.assertSound()
    const pool = this.pools[purpose]
    const client = await pool.take()
    return { client, release: () => pool.give(client) }
  }

  insert(client: ClickHouseClient, target: InsertTarget, rows: Uint8Array): Promise<void> {
    return this.guard.around(client, rows.length, () => this.insertUnguarded(client, target, rows))
  }

  private insertUnguarded(client: ClickHouseClient, target: InsertTarget, rows: Uint8Array): Promise<void> {
    if (target.format !== 'RowBinary') return insertInline(client, target, rows)
    return this.spool.holding(rows, (path) =>
      client.command({ query: `INSERT INTO ${target.into} FROM INFILE ${quote(path)} FORMAT RowBinary` }),
    )
  }

  readOnly(query: ReadOnlyQuery, signal?: AbortSignal): AsyncIterable<Uint8Array> {
    const tag = randomUUID()
    const stopped = AbortSignal.any([this.closing.signal, ...(signal ? [signal] : [])])
    const run = async (path: string) => {
      const turns = this.turns[query.shape]
      const turn = await turns.take()
      let client: ClickHouseClient | undefined
      try {
        stopped.throwIfAborted()
        client = await this.connect({
          log_comment: tag,
          ...QUERY_LIMITS,
          ...this.limitOnFiles(),
          ...readOnlySettings(query),
        })
        await client.command({ query: `USE ${identifier(query.database)}` })
        const statement = `${query.sql}\nINTO OUTFILE ${quote(path)} APPEND FORMAT ${formatOf(query)}`
        await client.command({ query: statement, query_params: query.parameters })
      } finally {
        await client?.close()
        turns.give(turn)
      }
    }
    return this.spool.following(run, () => this.cancel(tag), stopped)
  }

  async close(): Promise<void> {
    if (this.closing.signal.aborted) return
    this.closing.abort(new Error('the store is closed'))
    await this.guard.stop()
    await Promise.all(Object.values(this.turns).map((turns) => turns.drain()))
    const clients = await Promise.all([this.pools.read.drain(), this.pools.write.drain()])
    this.spool.remove()
    process.off('exit', this.onExit)
    for (const client of [...clients.flat(), this.control]) await client.close()
    // chdb puts off closing a session while any statement runs, and exiting before it has closed can crash.
    await this.drainPending()
  }

  /** A query's files must not take the room that spans need. */
  private limitOnFiles(): SessionSettings {
    const { bavail, bsize } = statfsSync(this.location)
    return { max_temporary_data_on_disk_size_for_query: Math.floor((bavail * bsize) / 4) }
  }

  private async cancel(tag: string): Promise<void> {
    await this.control.command({ query: `KILL QUERY WHERE Settings['log_comment'] = ${quote(tag)} ASYNC` })
  }
}
