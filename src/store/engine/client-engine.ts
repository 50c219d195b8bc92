import { Readable } from 'node:stream'
import type { ClickHouseClient } from '@clickhouse/client'
import { ON_ONE_THREAD } from '../sql.ts'
import type { Engine, InsertTarget, ReadOnlyQuery } from './engine.ts'
import { translateError } from './errors.ts'
import { splitLines } from './lines.ts'
import { asObjects, TYPED_FORMAT } from './typed-rows.ts'

export interface Lease {
  readonly client: ClickHouseClient
  /** The server refuses `SESSION_SETTINGS` for this user. */
  readonly lacksSettings?: boolean
  release(): void
}

/** Where clients come from: all that differs between the embedded engine and a server. */
export interface ClientSource {
  readonly location: string
  readonly secrets: readonly string[]
  lease(purpose: 'read' | 'write'): Promise<Lease>
  insert(client: ClickHouseClient, target: InsertTarget, rows: Uint8Array): Promise<void>
  readOnly(query: ReadOnlyQuery, signal?: AbortSignal): AsyncIterable<Uint8Array>
  close(): Promise<void>
}

export async function insertInline(client: ClickHouseClient, target: InsertTarget, rows: Uint8Array): Promise<void> {
  const query = `INSERT INTO ${target.into} FORMAT ${target.format}`
  const { stream } = await client.exec({ query, values: Readable.from([rows], { objectMode: false }) })
  await stream.toArray()
}

/** A server that fails after its first rows appends the error to them, and then drops the connection. */
function isRow(line: string): boolean {
  return line.startsWith('{') || line.startsWith('[')
}

export class ClientEngine implements Engine {
  readonly location: string

  constructor(private readonly source: ClientSource) {
    this.location = source.location
  }

  async *query(sql: string): AsyncGenerator<string[]> {
    yield* await this.withClient('read', async (client, { lacksSettings }) => {
      const bare = sql.endsWith(ON_ONE_THREAD) ? sql.slice(0, -ON_ONE_THREAD.length) : sql
      const query = lacksSettings ? `${bare}\nFORMAT ${TYPED_FORMAT}` : `${sql}\nFORMAT JSONEachRow`
      const { stream } = await client.exec({ query })
      return lacksSettings ? asObjects(this.linesOf(stream)) : this.linesOf(stream)
    })
  }

  queryReadOnly(query: ReadOnlyQuery, signal?: AbortSignal): AsyncGenerator<string[]> {
    return this.linesOf(this.source.readOnly(query, signal))
  }

  insert(target: InsertTarget, rows: Uint8Array): Promise<void> {
    return this.withClient('write', (client) => this.source.insert(client, target, rows))
  }

  async command(sql: string): Promise<void> {
    // A reader's client, so that a long mutation does not hold up ingest.
    await this.withClient('read', (client) =>
      client.command({ query: sql, clickhouse_settings: { wait_end_of_query: 1 } }),
    )
  }

  close(): Promise<void> {
    return this.source.close()
  }

  private async *linesOf(result: AsyncIterable<Uint8Array>): AsyncGenerator<string[]> {
    let failure: string[] | undefined
    try {
      for await (const lines of splitLines(result)) {
        if (!failure && lines.every(isRow)) yield lines
        else failure = [...(failure ?? []), ...lines.filter((line) => !isRow(line))]
      }
      if (failure) throw new Error('the result was cut short')
    } catch (error) {
      const reported = failure?.find((line) => line.includes('Code: '))
      throw translateError(reported ? new Error(reported) : error, this.location, this.source.secrets)
    }
  }

  private async withClient<T>(
    purpose: 'read' | 'write',
    use: (client: ClickHouseClient, lease: Lease) => Promise<T>,
  ): Promise<T> {
    let lease: Lease | undefined
    try {
      lease = await this.source.lease(purpose)
      return await use(lease.client, lease)
    } catch (error) {
      throw translateError(error, this.location, this.source.secrets)
    } finally {
      lease?.release()
    }
  }
}
