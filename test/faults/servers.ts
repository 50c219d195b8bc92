import { once } from 'node:events'
import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { gunzipSync } from 'node:zlib'
import { decodeTraces } from '../../src/otlp/protobuf/decode.ts'
import type { Span } from '../../src/otlp/types.ts'
import type { WebhookEvent } from '../../src/outputs/webhook/event.ts'
import { MultiMap } from '../../src/support/multi-map.ts'
import { keyOf } from './ledger.ts'

/**
 * `refusing` does not do what is asked. `mute` does it, and drops the connection in place of an answer. A destination
 * can also be `denying` (a status that sounds final), `limiting` (small bodies only) or `crawling` (large batches time
 * out). Storage can be `lagging`, as a replica is: a write is acknowledged before it can be read.
 */
export type Mood = 'well' | 'refusing' | 'mute' | 'denying' | 'limiting' | 'crawling' | 'lagging'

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

/** The attribute that holds the status which a span always draws. */
export const POISON = 'test.draws_status'
export const isPoison = (span: Span | undefined): boolean => span?.attributes.has(POISON) === true
export const FINAL_STATUSES = [400, 401, 403, 404, 500]
const LIMITED_BYTES = 8000
const CRAWLING_SPANS = 4
const LAG_MS = 200

/** A tracing backend that keeps every copy of every span. */
export class Destination extends Unreliable {
  readonly copies = new MultiMap<string, Span>()
  readonly keys = new Set<string>()
  /** What it answers while `denying`. */
  denial = 400

  protected async answer(incoming: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void> {
    if (incoming.url !== '/v1/traces') return void response.writeHead(200).end()
    const { spans } = decodeTraces(incoming.headers['content-encoding'] ? gunzipSync(body) : body)
    const { mood } = this
    const isTooLarge = mood === 'limiting' && body.length > LIMITED_BYTES && spans.length > 1
    const isTooSlow = mood === 'crawling' && spans.length > CRAWLING_SPANS
    if (isTooLarge || isTooSlow || ['refusing', 'denying'].includes(mood)) this.failed++
    if (isTooSlow) return
    if (isTooLarge) return void response.writeHead(413).end()
    if (mood === 'refusing') return void response.writeHead(503).end()
    if (mood === 'denying') return void response.writeHead(this.denial).end()
    const poison = spans.find(isPoison)
    if (poison) return void response.writeHead(Number(poison.attributes.get(POISON))).end()
    for (const span of spans) {
      this.copies.add(keyOf(span), span)
      this.keys.add(keyOf(span))
    }
    // Only the loss of an answer that took spans makes them come twice.
    if (mood === 'mute' && spans.length > 0) this.failed++
    if (mood === 'mute') response.destroy()
    else response.writeHead(200, { 'content-type': 'application/x-protobuf' }).end()
  }
}

/** The receiver of a webhook. */
export class Listener extends Unreliable {
  /** By id. */
  readonly events = new Map<string, WebhookEvent>()

  protected async answer(_: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void> {
    if (this.mood !== 'well') this.failed++
    if (this.mood === 'denying')
      return void response.writeHead(FINAL_STATUSES[this.failed % FINAL_STATUSES.length]).end()
    const event: WebhookEvent = JSON.parse(body.toString())
    this.events.set(event.id, event)
    if (this.mood === 'mute') response.destroy()
    else response.writeHead(204).end()
  }
}

const NO_SPACE = 'Code: 243. DB::Exception: Cannot reserve 1.00 MiB, not enough space. (NOT_ENOUGH_SPACE)'

/** Stands in front of ClickHouse. Its mood is for the inserts into one table, or into all. */
export class StorageProxy extends Unreliable {
  table = ''
  timesHeld = 0
  private held: Promise<void> | undefined
  /** Late writes are applied in order, and before any that come after the lag has ended. */
  private late: Promise<unknown> = Promise.resolve()

  constructor(private readonly target: string) {
    super()
  }

  /** Has the inserts into a table wait, and then meet the mood of that time. Gives what ends the hold. */
  hold(table: string): () => void {
    let end = (): void => {}
    this.table = table
    this.held = new Promise((resolve) => {
      end = resolve
    })
    return end
  }

  async caughtUp(): Promise<void> {
    await this.late
  }

  protected async answer(incoming: IncomingMessage, body: Buffer, response: ServerResponse): Promise<void> {
    const url = new URL(incoming.url ?? '', this.target)
    const statement = url.searchParams.get('query') ?? ''
    const isChosen = statement.startsWith('INSERT') && statement.includes(this.table)
    if (isChosen && this.held) {
      this.timesHeld++
      await this.held
    }
    const mood = isChosen ? this.mood : 'well'
    if (mood !== 'well') this.failed++
    if (mood === 'refusing') return void response.writeHead(500).end(NO_SPACE)
    const pass = async () => {
      const outgoing = request(url, { method: incoming.method, headers: incoming.headers })
      outgoing.on('error', () => this.failed++).end(body)
      const [reply] = (await once(outgoing, 'response')) as [IncomingMessage]
      return { reply, result: await buffer(reply) }
    }
    if (mood === 'lagging') {
      this.late = Promise.all([this.late, sleep(LAG_MS)])
        .then(pass)
        .catch(() => {})
      return void response.writeHead(200).end()
    }
    if (statement.startsWith('INSERT')) await this.late
    const { reply, result } = await pass()
    if (mood === 'mute') response.destroy()
    else response.writeHead(reply.statusCode ?? 502, reply.headers).end(result)
  }
}
