import { Agent } from 'node:https'
import { type ClickHouseClient, ClickHouseLogLevel, type ClickHouseSettings, createClient } from '@clickhouse/client'
import { UserError } from '../../support/errors.ts'
import { loadClientTls } from '../../support/net/tls.ts'
import type { StorageSettings } from '../settings.ts'
import { type ClientSource, insertInline, type Lease } from './client-engine.ts'
import { formatOf, QueryError, type ReadOnlyQuery, readOnlySettings, SESSION_SETTINGS } from './engine.ts'

const MAX_CONNECTIONS = 16
const OLDEST_VERSION = '24.8'
const SERVER_SETTINGS = {
  ...SESSION_SETTINGS,
  http_write_exception_in_output_format: 0,
  // A read must see what was just written. On Cloud the first sees to that, and the second keeps to one replica.
  select_sequential_consistency: '1',
  load_balancing: 'in_order',
} as const

interface Session {
  readonly client: ClickHouseClient
  /** The user's own setting: 0 may write, 1 may only read, and 2 may change settings too. */
  readonly readonly: number
}

export interface ServerAddress {
  /** Scheme, host and port: safe to show. */
  readonly origin: string
  readonly user?: string
  readonly password?: string
  readonly database?: string
}

function decoded(part: string): string | undefined {
  try {
    return decodeURIComponent(part) || undefined
  } catch {
    return part
  }
}

export function parseServerUrl(text: string): ServerAddress {
  const url = URL.canParse(text) ? new URL(text) : undefined
  // An "@" after the host is the rest of a password with an unescaped "/", "?" or "#".
  if (!url || !/^https?:$/.test(url.protocol) || `${url.pathname}${url.search}${url.hash}`.includes('@')) {
    // The URL is not repeated, since it may hold a password.
    throw new UserError(
      'The ClickHouse URL is not valid. Give its HTTP interface, as in http://user:password@host:8123/database ' +
        '(https and port 8443 for TLS), with special characters percent-encoded.',
    )
  }
  const parameter = (name: string) => url.searchParams.get(name) ?? undefined
  return {
    origin: url.origin,
    user: decoded(url.username) ?? parameter('user'),
    password: decoded(url.password) ?? parameter('password'),
    database: decoded(url.pathname.replaceAll('/', '')) ?? parameter('database'),
  }
}

function tlsAgent({ origin }: ServerAddress, tls: StorageSettings['tls']): Agent | undefined {
  if (!Object.values(tls).some(Boolean)) return undefined
  if (!origin.startsWith('https:')) throw new UserError(`storage.tls is set, but ${origin} is not an https URL.`)
  return new Agent({ ...loadClientTls(tls, 'storage.tls'), keepAlive: true, maxSockets: MAX_CONNECTIONS })
}

/** A ClickHouse server, over HTTP. */
export class ServerSource implements ClientSource {
  readonly insert = insertInline

  private session: Promise<Session> | undefined

  private constructor(
    /** For a user whose profile has `readonly = 1`, and who may send no settings. */
    private readonly bare: ClickHouseClient,
    private readonly tuned: ClickHouseClient,
    readonly location: string,
    readonly secrets: readonly string[],
  ) {}

  static open(address: ServerAddress, settings: StorageSettings): ServerSource {
    const password = settings.password ?? address.password ?? ''
    const connect = (clickhouse_settings: ClickHouseSettings): ClickHouseClient =>
      createClient({
        url: address.origin,
        username: settings.user ?? address.user ?? 'default',
        password,
        application: 'spanwatch',
        http_agent: tlsAgent(address, settings.tls),
        max_open_connections: MAX_CONNECTIONS,
        request_timeout: settings.timeout_seconds * 1000,
        clickhouse_settings,
        log: { level: ClickHouseLogLevel.OFF },
      })
    return new ServerSource(connect({}), connect(SERVER_SETTINGS), address.origin, [password])
  }

  async lease(): Promise<Lease> {
    const { client, readonly } = await this.begin()
    return { client, lacksSettings: readonly === 1, release() {} }
  }

  async *readOnly(query: ReadOnlyQuery, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    const { client, readonly } = await this.begin()
    const settings = { cancel_http_readonly_queries_on_client_close: 1, ...readOnlySettings(query) } as const
    const { stream } = await client.exec({
      query: `${query.sql}\nFORMAT ${formatOf(query)}`,
      query_params: query.parameters,
      abort_signal: signal,
      // A user who is read-only already may not change that setting.
      clickhouse_settings: {
        database: query.database,
        ...(readonly === 1 ? {} : settings),
        ...(readonly === 2 ? { readonly: '2' } : {}),
      },
    })
    yield* stream
  }

  async close(): Promise<void> {
    await Promise.all([this.bare.close(), this.tuned.close()])
  }

  private begin(): Promise<Session> {
    this.session ??= this.askServer().catch((error) => {
      this.session = undefined
      throw error
    })
    return this.session
  }

  private async askServer(): Promise<Session> {
    const query = "SELECT toUInt8(getSetting('readonly')) AS readonly, version() AS version"
    const result = await this.bare.query({ query, format: 'JSONEachRow' })
    const [{ readonly = 0, version = '' } = {}] = await result.json<{ readonly: number; version: string }>()
    if (version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) < 0)
      throw new QueryError(`it is version ${version}, and spanwatch needs ${OLDEST_VERSION} or later.`, 'TOO_OLD')
    return { client: readonly === 1 ? this.bare : this.tuned, readonly }
  }
}
