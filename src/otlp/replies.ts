// What an OTLP server answers, written by the receivers and read by the sender.
import { parseExactJson } from '../support/json/parse.ts'
import { objectOf, stringOf, uint64Of } from './json/scalars.ts'
import { asBuffer } from './protobuf/reader.ts'
import { messageType } from './protobuf/schema.ts'
import type { Encoding, Signal } from './signals.ts'

/** An accepted export. `rejected` counts the records in it that the server will never take. */
export interface ExportResponse {
  rejected: number
  message: string
}

export const FULL_SUCCESS: ExportResponse = Object.freeze({ rejected: 0, message: '' })

/** A `google.rpc.Status`. */
export interface RpcStatus {
  code: number
  message: string
  retryAfterMs?: number | undefined
}

/** The gRPC trailer that holds a `google.rpc.Status`. */
export const STATUS_DETAILS_KEY = 'grpc-status-details-bin'

const RETRY_INFO_URL = 'type.googleapis.com/google.rpc.RetryInfo'
const RESPONSES: Record<Signal, { type: string; count: string }> = {
  traces: { type: 'ExportTraceServiceResponse', count: 'rejectedSpans' },
  logs: { type: 'ExportLogsServiceResponse', count: 'rejectedLogRecords' },
  metrics: { type: 'ExportMetricsServiceResponse', count: 'rejectedDataPoints' },
}

function encode(typeName: string, json: object, encoding: Encoding): Buffer {
  if (encoding === 'json') return Buffer.from(JSON.stringify(json))
  const type = messageType(typeName)
  return asBuffer(type.encode(type.fromObject(json)).finish())
}

function decode(typeName: string, body: Buffer, encoding: Encoding): Record<string, unknown> {
  if (encoding === 'json') return objectOf(parseExactJson(body.toString()), 'the reply')
  const type = messageType(typeName)
  return type.toObject(type.decode(body), { longs: String })
}

export function encodeResponse(signal: Signal, accepted: ExportResponse, encoding: Encoding): Buffer {
  if (accepted.rejected === 0) return Buffer.from(encoding === 'json' ? '{}' : '')
  const { type, count } = RESPONSES[signal]
  return encode(
    type,
    { partialSuccess: { [count]: String(accepted.rejected), errorMessage: accepted.message } },
    encoding,
  )
}

/** The status said that the export was taken, so a body that cannot be read changes nothing. */
export function decodeResponse(signal: Signal, body: Buffer, encoding: Encoding): ExportResponse {
  const { type, count } = RESPONSES[signal]
  try {
    const partial = objectOf(decode(type, body, encoding).partialSuccess, 'partialSuccess')
    return {
      rejected: Number(uint64Of(partial[count], count)),
      message: stringOf(partial.errorMessage, 'errorMessage'),
    }
  } catch {
    return FULL_SUCCESS
  }
}

export function encodeRetryInfo(retryAfterMs: number): Buffer {
  const retryDelay = { seconds: Math.floor(retryAfterMs / 1000), nanos: (retryAfterMs % 1000) * 1e6 }
  return encode('google.rpc.RetryInfo', { retryDelay }, 'protobuf')
}

export function encodeRpcStatus({ code, message, retryAfterMs }: RpcStatus, encoding: Encoding): Buffer {
  if (encoding === 'json' || retryAfterMs === undefined) return encode('google.rpc.Status', { code, message }, encoding)
  const details = [{ type_url: RETRY_INFO_URL, value: encodeRetryInfo(retryAfterMs) }]
  return encode('google.rpc.Status', { code, message, details }, encoding)
}

function retryDelayIn(details: unknown): number | undefined {
  const retryInfo = Array.isArray(details) ? details.find((detail) => detail?.type_url === RETRY_INFO_URL) : undefined
  if (!retryInfo) return undefined
  const { retryDelay } = decode('google.rpc.RetryInfo', asBuffer(retryInfo.value ?? new Uint8Array()), 'protobuf')
  const { seconds = 0, nanos = 0 } = objectOf(retryDelay, 'retryDelay')
  return Math.max(0, Number(seconds) * 1000 + Number(nanos) / 1e6)
}

/** Undefined where the body is no `google.rpc.Status`. */
export function decodeRpcStatus(body: Buffer, encoding: Encoding): RpcStatus | undefined {
  try {
    const { code = 0, message, details } = decode('google.rpc.Status', body, encoding)
    return { code: Number(code), message: stringOf(message, 'message'), retryAfterMs: retryDelayIn(details) }
  } catch {
    return undefined
  }
}
