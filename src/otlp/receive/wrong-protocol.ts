// Ports 4317 and 4318 are easily mixed up. Each answers the other's protocol with the fix.
import { createServer } from 'node:http2'
import { Duplex, PassThrough } from 'node:stream'
import { Refusal } from './refusal.ts'

export const GRPC_ON_HTTP_PORT =
  'this port takes OTLP/HTTP, not gRPC: send to the gRPC port (4317 by default), or set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf'
export const HTTP_ON_GRPC_PORT =
  'this port takes OTLP/gRPC, not HTTP/1: send to the HTTP port (4318 by default), or set OTEL_EXPORTER_OTLP_PROTOCOL=grpc'
export const TLS_ON_PLAIN_PORT = 'a client tried TLS, which is off: use an http:// endpoint, or set receiver.tls'

const TLS_HANDSHAKE = 0x16
const LINGER_MS = 2000

export function protocolOf(firstBytes: Buffer): 'tls' | 'http1' | 'http2' | 'unknown' {
  const start = firstBytes.toString('latin1', 0, 16)
  if (firstBytes[0] === TLS_HANDSHAKE) return 'tls'
  if (start.startsWith('PRI * HTTP/2')) return 'http2'
  return /^[A-Z]{3,7} \//.test(start) ? 'http1' : 'unknown'
}

function closeSoon(socket: Duplex): void {
  setTimeout(() => socket.destroy(), LINGER_MS).unref()
}

/** Answers a connection that no HTTP server has, and reads on briefly so that the client sees the answer. */
export function answerHttp1(socket: Duplex, status: string, message: string): void {
  const headers = ['Connection: close', 'Content-Type: text/plain', `Content-Length: ${Buffer.byteLength(message)}`]
  socket.end(`HTTP/1.1 ${status}\r\n${headers.join('\r\n')}\r\n\r\n${message}`)
  socket.resume()
  closeSoon(socket)
}

/** Takes a connection over from an HTTP/1 server that has read `firstBytes`, to give its calls a gRPC status. */
export function answerGrpc(socket: Duplex, firstBytes: Buffer): void {
  const { code, message } = new Refusal('unsupported', GRPC_ON_HTTP_PORT)
  const server = createServer().on('stream', (stream) => {
    stream.on('error', () => {}).resume()
    const status = { 'grpc-status': code, 'grpc-message': encodeURI(message) }
    if (!stream.closed) stream.respond({ 'content-type': 'application/grpc', ...status }, { endStream: true })
  })
  const readable = new PassThrough()
  readable.write(firstBytes)
  socket.removeAllListeners('data').pipe(readable)
  server.emit(
    'connection',
    Duplex.from({ readable, writable: socket }).on('error', () => {}),
  )
  closeSoon(socket)
}
