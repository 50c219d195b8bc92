import { Agent } from 'node:https'
import { type ClickHouseClient, ClickHouseLogLevel, createClient } from '@clickhouse/client'
import { UserError } from '../../support/errors.ts'
import { loadClientTls } from '../../support/net/tls.ts'
import type { StorageSettings } from '../settings.ts'
import { type ClientSource, insertInline, type Lease } from './client-engine.ts'
import { formatOf, type ReadOnlyQuery, readOnlySettings, SESSION_SETTINGS } from './engine.ts'

const MAX_CONNECTIONS = 16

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

  private constructor(
    private readonly client: ClickHouseClient,
    readonly location: string,
    readonly secrets: readonly string[],
  ) {}

  static open(address: ServerAddress, settings: StorageSettings): ServerSource {
    const password = settings.password ?? address.password ?? ''
    const client = createClient({
      url: address.origin,
      username: settings.user ?? address.user ?? 'default',
      password,
      application: 'spanwatch',
      http_agent: tlsAgent(address, settings.tls),
      max_open_connections: MAX_CONNECTIONS,
      request_timeout: settings.timeout_seconds * 1000,
      clickhouse_settings: { ...SESSION_SETTINGS, http_write_exception_in_output_format: 0 },
      log: { level: ClickHouseLogLevel.OFF },
    })
    return new ServerSource(client, address.origin, [password])
  }

  async lease(): Promise<Lease> {
    return { client: this.client, release() {} }
  }

  async *readOnly(query: ReadOnlyQuery, signal?: AbortSignal): AsyncGenerator<Uint8Array> {
    const { stream } = await this.client.exec({
      query: `${query.sql}\nFORMAT ${formatOf(query)}`,
      query_params: query.parameters,
      abort_signal: signal,
      clickhouse_settings: {
        database: query.database,
        cancel_http_readonly_queries_on_client_close: 1,
        ...readOnlySettings(query),
      },
    })
    yield* stream
  }

  close(): Promise<void> {
    return this.client.close()
  }
}
