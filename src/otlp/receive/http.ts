import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http'
import { createServer as createSecureServer } from 'node:https'
import type { Duplex } from 'node:stream'
import { codeOf } from '../../support/errors.ts'
import { isLoopback } from '../../support/net/address.ts'
import { type BrowserGuard, createBrowserGuard } from '../../support/net/browser-guard.ts'
import { loadServerTls } from '../../support/net/tls.ts'
import { encodeResponse, encodeRpcStatus } from '../replies.ts'
import { CONTENT_TYPES, type Encoding, encodingOf, httpPathOf, SIGNALS, type Signal } from '../signals.ts'
import { exceedsSizeLimit, tooLarge } from './body.ts'
import { compressionOf } from './compression.ts'
import { serveConnections } from './connections.ts'
import { type ExportCall, ExportHandler, type Receiver, type ReceiverOptions } from './export-handler.ts'
import { Refusal } from './refusal.ts'
import type { ReceiverSettings } from './settings.ts'
import { answerGrpc, answerHttp1, GRPC_ON_HTTP_PORT, protocolOf, TLS_ON_PLAIN_PORT } from './wrong-protocol.ts'

/** Longer than exporters keep an idle connection, so that it is never closed under a request. */
const KEEP_ALIVE_MS = 120_000
const TIMEOUT_CHECK_MS = 1000
const WRONG_PATH =
  'OTLP/HTTP is posted to /v1/traces, /v1/logs or /v1/metrics. OTEL_EXPORTER_OTLP_ENDPOINT takes the URL without ' +
  "that path; OTEL_EXPORTER_OTLP_TRACES_ENDPOINT and an exporter's own URL option take it with the path"

/** A browser sends Origin with every POST, so on a wide address that check is enough, and any service name works. */
export function guardFor({ address, settings }: Pick<ReceiverOptions, 'address' | 'settings'>): BrowserGuard {
  const allowsAnyHost = settings.allowed_hosts.length === 0 && !isLoopback(address.host)
  return createBrowserGuard({
    section: 'receiver',
    allowedHosts: allowsAnyHost ? ['*'] : settings.allowed_hosts,
    allowedOrigins: settings.allowed_origins,
    allowSameOrigin: false,
  })
}

function signalAt(url = ''): Signal | undefined {
  const path = url.split('?')[0]?.split('/').filter(Boolean).join('/')
  return SIGNALS.find((signal) => httpPathOf(signal) === `/${path}`)
}

function toCall(
  request: IncomingMessage,
  signal: Signal,
  forbidden: string | undefined,
  settings: ReceiverSettings,
): ExportCall {
  const { headers } = request
  return {
    signal,
    authorization: headers.authorization,
    checkHeaders() {
      if (forbidden) throw new Refusal('forbidden', forbidden)
      if (request.method !== 'POST') throw new Refusal('wrong_method', 'OTLP/HTTP takes POST requests')
      const encoding = encodingOf(headers['content-type'])
      if (!encoding) {
        throw new Refusal('unsupported', `Content-Type must be ${CONTENT_TYPES.protobuf} or ${CONTENT_TYPES.json}`)
      }
      if (exceedsSizeLimit(Number(headers['content-length']), settings)) throw tooLarge(settings)
      return encoding
    },
    async readBody(reader) {
      const compression = compressionOf(headers['content-encoding'])
      const body = await reader.read(request)
      return compression && body.length > 0 ? reader.decompress(body, compression) : body
    },
  }
}

function reply(response: ServerResponse, status: number, encoding: Encoding, body: Buffer): void {
  response.writeHead(status, {
    'Content-Type': CONTENT_TYPES[encoding],
    'Content-Length': body.length,
    'X-Content-Type-Options': 'nosniff',
  })
  response.end(body)
}

function replyWithRefusal(response: ServerResponse, refusal: Refusal, encoding: Encoding): void {
  if (refusal.retryAfterMs !== undefined) response.setHeader('Retry-After', Math.ceil(refusal.retryAfterMs / 1000))
  if (refusal.reason === 'unauthenticated') response.setHeader('WWW-Authenticate', 'Bearer')
  if (refusal.reason === 'wrong_method') response.setHeader('Allow', 'POST')
  if (refusal.reason === 'timeout') response.setHeader('Connection', 'close')
  // The rest of the body is read and dropped: a client that is cut off while it writes never sees the status.
  response.req.resume()
  reply(response, refusal.httpStatus, encoding, encodeRpcStatus(refusal, encoding))
}

function allowOrigin(response: ServerResponse, origin: string): void {
  response.setHeader('Access-Control-Allow-Origin', origin)
  response.setHeader('Access-Control-Allow-Methods', 'POST')
  response.setHeader('Access-Control-Allow-Headers', response.req.headers['access-control-request-headers'] ?? '*')
  response.setHeader('Access-Control-Expose-Headers', 'Retry-After')
  response.setHeader('Vary', 'Origin')
}

function answerNonHttp(error: Error & { rawPacket?: Buffer }, socket: Duplex, handler: ExportHandler): void {
  const protocol = error.rawPacket && protocolOf(error.rawPacket)
  if (error.rawPacket && protocol === 'http2') {
    handler.warn(`Refused a connection: ${GRPC_ON_HTTP_PORT}`)
    answerGrpc(socket, error.rawPacket)
    return
  }
  if (protocol === 'tls') handler.warn(`Refused a connection: ${TLS_ON_PLAIN_PORT}`)
  if (!socket.writable) socket.destroy()
  else if (codeOf(error) === 'ERR_HTTP_REQUEST_TIMEOUT') {
    answerHttp1(socket, '408 Request Timeout', 'the request was too slow to arrive (receiver.read_timeout_seconds)')
  } else answerHttp1(socket, '400 Bad Request', `not valid HTTP: ${error.message}`)
}

function createHttpServer(settings: ReceiverSettings): Server {
  const headersTimeout = Math.ceil(settings.read_timeout_seconds * 1000)
  const timeouts = {
    headersTimeout,
    // The body has its own, shorter limit. This one ends a refused request whose body keeps coming.
    requestTimeout: 2 * headersTimeout + Math.ceil(settings.max_wait_seconds * 1000),
    connectionsCheckingInterval: TIMEOUT_CHECK_MS,
    keepAliveTimeout: KEEP_ALIVE_MS,
  }
  const tls = loadServerTls(settings.tls, 'receiver.tls')
  return tls ? createSecureServer({ ...timeouts, ...tls, handshakeTimeout: headersTimeout }) : createServer(timeouts)
}

/** OTLP/HTTP, in protobuf and JSON. */
export async function startHttpReceiver(options: ReceiverOptions): Promise<Receiver> {
  const handler = new ExportHandler(options)
  const guard = guardFor(options)
  const server = createHttpServer(options.settings)

  const answer = async (request: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { origin, 'content-type': contentType } = request.headers
    const encoding = encodingOf(contentType) ?? 'json'
    const forbidden = guard(request.headers)
    const signal = signalAt(request.url)
    if (origin !== undefined && !forbidden) {
      allowOrigin(response, origin)
      if (request.method === 'OPTIONS') return void response.writeHead(204).end()
    }
    if (!signal) {
      const refusal = forbidden ? new Refusal('forbidden', forbidden) : new Refusal('not_found', WRONG_PATH)
      if (request.method === 'POST') handler.warn(`Refused an export: ${refusal.message}`)
      return replyWithRefusal(response, refusal, encoding)
    }
    const outcome = await handler.handle(toCall(request, signal, forbidden, options.settings))
    if (!server.listening) response.setHeader('Connection', 'close')
    if (outcome instanceof Refusal) replyWithRefusal(response, outcome, encoding)
    else reply(response, 200, encoding, encodeResponse(signal, outcome, encoding))
  }

  server.on('request', (request, response) => answer(request, response).catch(() => response.destroy()))
  server.on('clientError', (error, socket) => answerNonHttp(error, socket, handler))
  server.on('tlsClientError', (error) => handler.warn(`A TLS handshake failed: ${codeOf(error) ?? 'unknown cause'}`))
  return serveConnections(server, handler, {
    ...options,
    flag: '--http',
    windDown: () => server.closeIdleConnections(),
  })
}
