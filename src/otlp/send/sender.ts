import { inChunks } from '../../support/arrays.ts'
import { KILOBYTE, MEGABYTE } from '../../support/bytes.ts'
import { DecodeError } from '../decoding.ts'
import { encodeLogsJson, encodeTracesJson } from '../json/encode.ts'
import { metricsToJson } from '../metrics.ts'
import { encodeLogs, encodeTraces } from '../protobuf/encode.ts'
import { asBuffer } from '../protobuf/reader.ts'
import type { ExportResponse } from '../replies.ts'
import type { Encoding, Signal } from '../signals.ts'
import type { LogRecord, Span } from '../types.ts'
import type { Destination } from './destination.ts'
import { detectTransport } from './detect.ts'
import { type Endpoint, type Protocol, toEndpoint } from './endpoint.ts'
import { createGrpcTransport } from './grpc.ts'
import { createHttpTransport } from './http.ts'
import { SendError, type Transport } from './transport.ts'

export { SendError }

export interface Payloads {
  traces: readonly Span[]
  logs: readonly LogRecord[]
  /** An ExportMetricsServiceRequest in protobuf. `metricsToProtobuf` makes one from OTLP/JSON. */
  metrics: Uint8Array
}

export interface Sender {
  /** The destination without its credentials, for logs. */
  label: string
  /** How long one request may take. */
  timeoutMs: number
  /** One attempt, in as many requests as the size needs. Rejects with `SendError` at the first that fails. */
  send<Kind extends Signal>(signal: Kind, payload: Payloads[Kind]): Promise<ExportResponse>
  /** Sends an export with nothing in it, to see whether the destination takes this signal. Rejects with `SendError`. */
  probe(signal: Signal): Promise<void>
  close(): void
}

/** gRPC servers take 4 MiB unless told otherwise. */
const MAX_REQUEST_BYTES = 4 * MEGABYTE - KILOBYTE

interface Part {
  body: Buffer
  count: number
}

type Encoders<Item> = Record<Encoding, (records: readonly Item[]) => Buffer>

const SPAN_ENCODERS: Encoders<Span> = { protobuf: encodeTraces, json: (spans) => Buffer.from(encodeTracesJson(spans)) }
const LOG_ENCODERS: Encoders<LogRecord> = { protobuf: encodeLogs, json: (logs) => Buffer.from(encodeLogsJson(logs)) }

/** Requests in the records' order, each under the limit unless it is a single record. */
function* split<Item>(records: readonly Item[], encode: (records: readonly Item[]) => Buffer): Generator<Part> {
  if (records.length === 0) return
  const body = encode(records)
  if (body.length <= MAX_REQUEST_BYTES || records.length === 1) {
    yield { body, count: records.length }
    return
  }
  const perPart = Math.max(1, Math.floor(records.length / Math.ceil(body.length / MAX_REQUEST_BYTES)))
  for (const part of inChunks(records, perPart)) yield* split(part, encode)
}

function transportFor(protocol: Protocol, endpoint: Endpoint): Transport {
  if (protocol === 'grpc') return createGrpcTransport(endpoint)
  return createHttpTransport(endpoint, protocol === 'http/json' ? 'json' : 'protobuf')
}

function metricsBody(request: Uint8Array, encoding: Encoding): Buffer {
  try {
    return encoding === 'json' ? Buffer.from(metricsToJson(request)) : asBuffer(request)
  } catch (error) {
    throw error instanceof DecodeError ? new SendError(error.message, 'bad_data') : error
  }
}

/** Throws `UserError` for a wrong URL, header or TLS file. `section` names the destination's settings there. */
export function createSender(destination: Destination, section = 'forward'): Sender {
  const endpoint = toEndpoint(destination, section)
  const candidates = endpoint.protocols.map((protocol) => transportFor(protocol, endpoint))
  const transport = candidates.length === 1 && candidates[0] ? candidates[0] : detectTransport(candidates)

  async function sendRecords<Item>(
    signal: Signal,
    records: readonly Item[],
    encoders: Encoders<Item>,
  ): Promise<ExportResponse> {
    const total = { rejected: 0, message: '' }
    let delivered = 0
    for (const { body, count } of split(records, encoders[transport.encoding])) {
      const accepted = await transport.send(signal, body).catch((error) => {
        if (error instanceof SendError) error.delivered = delivered
        throw error
      })
      delivered += count
      total.rejected += accepted.rejected
      total.message ||= accepted.message
    }
    return total
  }

  const senders: { [Kind in Signal]: (payload: Payloads[Kind]) => Promise<ExportResponse> } = {
    traces: (spans) => sendRecords('traces', spans, SPAN_ENCODERS),
    logs: (logs) => sendRecords('logs', logs, LOG_ENCODERS),
    metrics: (request) => transport.send('metrics', metricsBody(request, transport.encoding)),
  }

  return {
    label: endpoint.label,
    timeoutMs: endpoint.timeoutMs,
    async send(signal, payload) {
      const { rejected, message } = await senders[signal](payload)
      return { rejected, message: endpoint.scrub(message) }
    },
    async probe(signal) {
      await transport.send(signal, Buffer.from(transport.encoding === 'json' ? '{}' : ''))
    },
    close: () => transport.close(),
  }
}
