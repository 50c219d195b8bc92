import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import type { AddressInfo } from 'node:net'
import { buffer } from 'node:stream/consumers'
import { gunzipSync } from 'node:zlib'
import { message } from './anthropic.ts'
import { generateContent, streamGenerateContent } from './gemini.ts'
import { chatCompletion, response } from './openai.ts'
import type { Reply } from './script.ts'

export interface Export {
  readonly signal: 'traces' | 'logs'
  readonly isJson: boolean
  readonly body: Buffer
}

export interface StandIn {
  readonly url: string
  readonly exports: readonly Export[]
  close(): void
}

const APIS: [RegExp, (body: string) => Reply][] = [
  [/\/chat\/completions$/, chatCompletion],
  [/\/responses$/, response],
  [/\/messages$/, message],
  [/:generateContent$/, generateContent],
  [/:streamGenerateContent$/, streamGenerateContent],
]

/** Plays the model providers and an OTLP endpoint. It is also the programs' proxy, and lets nothing through. */
export async function startStandIn(): Promise<StandIn> {
  const exports: Export[] = []
  const server = createServer(async (request, reply) => {
    const raw = await buffer(request)
    const body = request.headers['content-encoding'] === 'gzip' ? gunzipSync(raw) : raw
    answer(request, body, reply, exports)
  })
  server.on('connect', (request, socket) => {
    console.error(`  refused a connection to ${request.url}`)
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n')
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, exports, close: () => server.close() }
}

function answer(request: IncomingMessage, body: Buffer, reply: ServerResponse, exports: Export[]): void {
  const [path = ''] = (request.url ?? '').split('?')
  const signal = /^\/v1\/(traces|logs|metrics)$/.exec(path)?.[1]
  if (signal !== undefined) {
    const type = request.headers['content-type'] ?? ''
    const isJson = type.includes('json')
    if (signal === 'traces' || signal === 'logs') exports.push({ signal, isJson, body })
    reply.writeHead(200, { 'content-type': type }).end(isJson ? '{}' : '')
    return
  }
  const result = APIS.find(([pattern]) => pattern.test(path))?.[1](body.toString())
  if (result === undefined) reply.writeHead(404).end()
  else if ('json' in result)
    reply.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(result.json))
  else {
    const lines = result.events.map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
    reply.writeHead(200, { 'content-type': 'text/event-stream' }).end(lines.join(''))
  }
}
