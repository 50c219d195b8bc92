import { messageOf, UserError } from '../support/errors.ts'
import { type Logger, silentLogger } from '../support/log.ts'
import { findPlacement } from './cluster.ts'
import { Database } from './database.ts'
import { enterDirectory, holdDirectory, NoDataError, visitDirectory } from './directory/directory.ts'
import { SocketEngine } from './directory/socket-client.ts'
import { shareEngine } from './directory/socket-server.ts'
import { ClientEngine } from './engine/client-engine.ts'
import { type Engine, QueryError } from './engine/engine.ts'
import { lackOfRights } from './engine/errors.ts'
import { parseServerUrl, ServerSource } from './engine/server.ts'
import { SchemaEditor } from './schema/editor.ts'
import { migrate, storedVersion, viewsAlone } from './schema/migrate.ts'
import { MIGRATIONS } from './schema/migrations.ts'
import { applyPolicies, limitMerges } from './schema/policies.ts'
import { DEFAULT_DATA_DIRECTORY, DEFAULT_DATABASE, type StorageSettings, storageSettings } from './settings.ts'
import { Store } from './store.ts'

export interface StoreOptions {
  /**
   * `owner`, for `serve`: creates and migrates the schema, applies retention and fsync, and holds a directory alone,
   * sharing it over a socket. `guest`, for other commands: uses the data that is there, through that socket if need be.
   * `importer`: a guest that creates the store where there is none, and shares a directory that it holds.
   */
  readonly role: 'owner' | 'guest' | 'importer'
  readonly data?: string
  /** A server's URL. It takes the place of `data`. */
  readonly clickhouse?: string
  readonly storage?: StorageSettings
  /** Recorded with each span and log record that this store writes. */
  readonly node?: string
  readonly logger?: Logger
}

interface Connection {
  readonly engine: Engine
  /** The servers of a cluster without Keeper. */
  readonly members: readonly Engine[]
  readonly database: string
}

const BUILT_IN_DATABASE = /^(?:default|system|information_schema)$/i

async function connect(options: StoreOptions, settings: StorageSettings): Promise<Connection> {
  if (!options.clickhouse) {
    if (settings.cluster) throw new UserError('storage.cluster needs a server: give --clickhouse URL too.')
    if (BUILT_IN_DATABASE.test(settings.database ?? '')) {
      throw new UserError(
        `The embedded engine does not keep the database "${settings.database}". Change storage.database.`,
      )
    }
    const open = { owner: holdDirectory, importer: enterDirectory, guest: visitDirectory }[options.role]
    const engine = await open(options.data ?? DEFAULT_DATA_DIRECTORY)
    return { engine, members: [], database: settings.database ?? DEFAULT_DATABASE }
  }
  if (settings.cluster_urls.length > 0 && !settings.cluster) {
    throw new UserError('storage.cluster_urls needs the name of the cluster: set storage.cluster too.')
  }
  const address = parseServerUrl(options.clickhouse)
  const reach = (url: string) => {
    const member = parseServerUrl(url)
    return new ClientEngine(ServerSource.open(member.user ? member : { ...address, origin: member.origin }, settings))
  }
  return {
    engine: reach(options.clickhouse),
    members: settings.cluster_urls.map(reach),
    database: settings.database ?? address.database ?? DEFAULT_DATABASE,
  }
}

async function requireCurrentSchema({ engine, database }: Connection): Promise<void> {
  const version = await storedVersion(engine, database)
  if (version === 0) {
    throw new NoDataError(
      `There is no spanwatch data in the database "${database}" at ${engine.location}. Run "spanwatch serve" on it first.`,
    )
  }
  if (version < MIGRATIONS.length) {
    throw new UserError(
      `The data at ${engine.location} is from an older release. Run "spanwatch serve" once to upgrade it.`,
    )
  }
}

function explain(error: unknown, location: string): unknown {
  if (!(error instanceof QueryError)) return error
  if (/AUTHENTICATION|PASSWORD|UNKNOWN_USER/.test(error.type)) {
    return new UserError(
      `ClickHouse at ${location} refused the user or password. Give them in the URL, or as storage.user and storage.password.`,
    )
  }
  const hint = /NO_ELEMENTS_IN_CONFIG|QUERY_IS_PROHIBITED/.test(error.type)
    ? ' If the cluster has no Keeper, list its servers in storage.cluster_urls.'
    : ''
  return new UserError(`ClickHouse at ${location} refused to set up the store: ${error.message}${hint}`)
}

/** Rejects with `RetryableError` while a server cannot be reached, and with `UserError` for what needs mending. */
export async function openStore(options: StoreOptions): Promise<Store> {
  const { role, node = '', logger = silentLogger, storage: settings = storageSettings.parse({}) } = options
  const connection = await connect(options, settings)
  const { engine, members, database } = connection
  let stopSharing: (() => Promise<void>) | undefined
  const release = async () => {
    await stopSharing?.()
    await Promise.all([engine, ...members].map((each) => each.close()))
  }
  try {
    const views = role === 'guest' && options.clickhouse ? await viewsAlone(engine, database) : undefined
    const setsUp = role === 'owner' || (role === 'importer' && (await storedVersion(engine, database)) === 0)
    if (!setsUp && !views) await requireCurrentSchema(connection)
    const placement = await findPlacement(engine, database, settings.cluster, members.length > 0)
    const schema = new SchemaEditor(placement, members.length > 0 ? members : [engine])
    if (setsUp) {
      await migrate(engine, schema)
      await applyPolicies(schema, settings, logger)
    }
    if (role !== 'guest' && !options.clickhouse && !(engine instanceof SocketEngine)) {
      await limitMerges(schema)
      try {
        stopSharing = await shareEngine(engine, engine.location)
      } catch (error) {
        // Some mounted file systems cannot hold a socket. That is no reason to refuse spans.
        logger.warn('Other commands cannot reach the data while this process runs', { cause: messageOf(error) })
      }
    }
    return new Store(
      new Database(engine, database, { node: options.clickhouse ? node : undefined, views }),
      schema,
      node,
      release,
    )
  } catch (error) {
    await release()
    throw lackOfRights(error, engine.location) ?? explain(error, engine.location)
  }
}
