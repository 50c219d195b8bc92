import { once } from 'node:events'
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { gunzipSync } from 'node:zlib'
import { decodeTraces } from '../../src/otlp/protobuf/decode.ts'
import type { Span } from '../../src/otlp/types.ts'
import { MultiMap } from '../../src/support/multi-map.ts'
import { keyOf } from './ledger.ts'

/** `refusing` does not do what is asked. `mute` does it, and drops the connection in place of an answer. */
export type Mood = 'well' | 'refusing' | 'mute'

/** A server on loopback that can be made to fail. */
abstract class Unreliable {
  mood: Mood = 'well'
  /** Requests that it has failed. */
  failed = 0
  url = ''
  private readonly server = createServer((incoming, response) =>
    buffer(incoming)
      .then((body) => this.answer(incoming, body, response))
      .catch(() => response.destroy()),
  )

  async listen(): Promise<this> {
    await once(this.server.listen(0, '127.0.0.1'), 'listening')
    this.url = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`
    return this
  }

  close(): void {
    this.server.close().closeAllConnections()
  }

  protected abstract answer(incoming: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void>
}

/** A tracing backend that keeps every copy of every span. */
export class Destination extends Unreliable {
  readonly copies = new MultiMap<string, Span>()
  readonly keys = new Set<string>()

  protected async answer(incoming: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void> {
    if (this.mood !== 'well') this.failed++
    if (this.mood === 'refusing') return void response.writeHead(503).end()
    for (const span of decodeTraces(incoming.headers['content-encoding'] ? gunzipSync(body) : body).spans) {
      this.copies.add(keyOf(span), span)
      this.keys.add(keyOf(span))
    }
    if (this.mood === 'mute') response.destroy()
    else response.writeHead(200, { 'content-type': 'application/x-protobuf' }).end()
  }
}

const NO_SPACE = 'Code: 243. DB::Exception: Cannot reserve 1.00 MiB, not enough space. (NOT_ENOUGH_SPACE)'

/** Stands in front of ClickHouse. Its mood is for the inserts into one table, or into all. */
export class StorageProxy extends Unreliable {
  table = ''

  constructor(private readonly target: string) {
    super()
  }

  protected async answer(incoming: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? '', this.target)
    const statement = url.searchParams.get('query') ?? ''
    const mood = statement.startsWith('INSERT') && statement.includes(this.table) ? this.mood : 'well'
    if (mood !== 'well') this.failed++
    if (mood === 'refusing') return void response.writeHead(500).end(NO_SPACE)
    const outgoing = request(url, { method: incoming.method, headers: incoming.headers })
    outgoing.on('error', () => this.failed++).end(body)
    const [reply] = (await once(outgoing, 'response')) as [IncomingMessage]
    const result = await buffer(reply)
    if (mood === 'mute') response.destroy()
    else response.writeHead(reply.statusCode ?? 502, reply.headers).end(result)
  }
}
