import { createServer, type Socket } from 'node:net'
import { Readable } from 'node:stream'
import {
  Metadata,
  Server,
  ServerCredentials,
  ServerInterceptingCall,
  type ServerInterceptor,
  type ServerReadableStream,
  type StatusObject,
  type sendUnaryData,
} from '@grpc/grpc-js'
import { loadServerTls, type ServerTls } from '../../support/net/tls.ts'
import { encodeResponse, encodeRetryInfo, encodeRpcStatus, STATUS_DETAILS_KEY } from '../replies.ts'
import { GRPC_METHODS, SIGNALS, type Signal } from '../signals.ts'
import type { BodyReader } from './body.ts'
import { compressionOf } from './compression.ts'
import { serveConnections } from './connections.ts'
import { ExportHandler, type Receiver, type ReceiverOptions } from './export-handler.ts'
import { Refusal } from './refusal.ts'
import { answerHttp1, HTTP_ON_GRPC_PORT, protocolOf, TLS_ON_PLAIN_PORT } from './wrong-protocol.ts'

/** A flag for compression, then the message's length. */
const FRAME_HEADER_BYTES = 5
const IDLE_CONNECTION_MS = 300_000
/** A refusal must reach the sender before its deadline. */
const ANSWER_MS = 500
const LONGEST_PATIENCE_MS = 60_000
/** Where the Python exporter looks for the delay. */
const RETRY_INFO_KEY = 'google.rpc.retryinfo-bin'

interface RawRequest {
  stream: Readable
  encoding: string | undefined
}

const rawRequests = new WeakMap<Metadata, RawRequest>()

/**
 * grpc-js buffers and inflates a whole message before a handler sees it, with no bound across calls. So the request's
 * bytes are taken from it here, and read under the budget. This relies on two of its private fields, which is why
 * its version is pinned.
 */
const takeOverReading: ServerInterceptor = (_method, call) => {
  const { stream, incomingEncoding } = call as unknown as { stream: unknown; incomingEncoding: string | undefined }
  return new ServerInterceptingCall(call, {
    start: (next) =>
      next({
        onReceiveMetadata(metadata, passOn) {
          if (stream instanceof Readable) {
            rawRequests.set(metadata, { stream: stream.removeAllListeners('data'), encoding: incomingEncoding })
          }
          passOn(metadata)
        },
      }),
  })
}

async function readMessage(request: RawRequest | undefined, reader: BodyReader): Promise<Buffer> {
  if (!request) throw new Error('this version of @grpc/grpc-js does not expose the request stream')
  const frame = await reader.read(request.stream, FRAME_HEADER_BYTES)
  const message = frame.subarray(FRAME_HEADER_BYTES)
  if (frame.length < FRAME_HEADER_BYTES || frame.readUInt32BE(1) !== message.length) {
    throw new Refusal('invalid', 'an export must be exactly one whole gRPC message')
  }
  const compression = frame[0] === 0 ? undefined : compressionOf(request.encoding)
  return compression ? reader.decompress(message, compression) : message
}

function toStatus(refusal: Refusal): StatusObject {
  const metadata = new Metadata()
  if (refusal.retryAfterMs !== undefined) {
    metadata.set(STATUS_DETAILS_KEY, encodeRpcStatus(refusal, 'protobuf'))
    metadata.set(RETRY_INFO_KEY, encodeRetryInfo(refusal.retryAfterMs))
  }
  return { code: refusal.code, details: refusal.message, metadata }
}

/** JavaScript's gRPC exporter never retries, so a call is given the time that its deadline allows. */
function clockOf(call: ServerReadableStream<Buffer, Buffer>): (() => number) | undefined {
  const deadline = Number(call.getDeadline())
  if (!Number.isFinite(deadline)) return undefined
  const endsAt = Math.min(deadline - ANSWER_MS, Date.now() + LONGEST_PATIENCE_MS)
  return () => (call.cancelled ? 0 : endsAt - Date.now())
}

function registerExport(server: Server, signal: Signal, handler: ExportHandler): void {
  const onCall = async (call: ServerReadableStream<Buffer, Buffer>, respond: sendUnaryData<Buffer>) => {
    const { metadata } = call
    const outcome = await handler.handle({
      signal,
      authorization: metadata.get('authorization')[0]?.toString(),
      timeLeftMs: clockOf(call),
      checkHeaders() {
        if (metadata.get('origin').length > 0) throw new Refusal('forbidden', 'web pages may not use the gRPC port')
        return 'protobuf'
      },
      readBody: (reader) => readMessage(rawRequests.get(metadata), reader),
    })
    if (outcome instanceof Refusal) respond(toStatus(outcome))
    else respond(null, encodeResponse(signal, outcome, 'protobuf'))
  }
  const asIs = (bytes: Buffer): Buffer => bytes
  // The same on the wire as a unary method, but its handler runs before the message is read.
  server.register(GRPC_METHODS[signal], onCall, asIs, asIs, 'clientStream')
}

function credentialsFor(tls: ServerTls | undefined): ServerCredentials {
  if (!tls) return ServerCredentials.createInsecure()
  return ServerCredentials.createSsl(tls.ca ?? null, [{ cert_chain: tls.cert, private_key: tls.key }], tls.requestCert)
}

/** Calls back with a connection's first bytes, left unread. A connection that sends none in time is closed. */
function peek(socket: Socket, timeoutMs: number, onFirstBytes: (bytes: Buffer) => void): void {
  const timer = setTimeout(() => socket.destroy(), timeoutMs)
  socket.on('error', () => {}).once('close', () => clearTimeout(timer))
  socket.once('data', (bytes) => {
    clearTimeout(timer)
    socket.pause().unshift(bytes)
    onFirstBytes(bytes)
  })
}

/** OTLP/gRPC. */
export async function startGrpcReceiver(options: ReceiverOptions): Promise<Receiver> {
  const { settings } = options
  const handler = new ExportHandler(options)
  const tls = loadServerTls(settings.tls, 'receiver.tls')
  const server = new Server({
    interceptors: [takeOverReading],
    'grpc.enable_channelz': 0,
    'grpc.max_concurrent_streams': settings.max_in_flight_requests,
    'grpc.max_connection_idle_ms': IDLE_CONNECTION_MS,
  })
  for (const signal of SIGNALS) registerExport(server, signal, handler)
  const injector = server.createConnectionInjector(credentialsFor(tls))

  const route = (socket: Socket, firstBytes: Buffer): void => {
    const protocol = protocolOf(firstBytes)
    if (protocol === 'http1') {
      handler.warn(`Refused a connection: ${HTTP_ON_GRPC_PORT}`)
      // Some exporters log only the status line.
      answerHttp1(socket, '400 This port takes gRPC, not HTTP/1', HTTP_ON_GRPC_PORT)
      return
    }
    if (protocol === 'tls' && !tls) handler.warn(`Refused a connection: ${TLS_ON_PLAIN_PORT}`)
    if (protocol === 'http2' && tls) handler.warn('Refused a connection: TLS is on, so use an https:// endpoint')
    injector.injectConnection(socket)
  }
  const listener = createServer({ noDelay: true }, (socket) => {
    peek(socket, settings.read_timeout_seconds * 1000, (firstBytes) => route(socket, firstBytes))
  })
  return serveConnections(listener, handler, {
    ...options,
    flag: '--grpc',
    windDown: () => server.tryShutdown(() => {}),
  })
}
