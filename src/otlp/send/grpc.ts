import { unescape as percentDecode } from 'node:querystring'
import {
  ChannelCredentials,
  Client,
  type ClientOptions,
  compressionAlgorithms,
  Metadata,
  type ServiceError,
  status,
} from '@grpc/grpc-js'
import { decodeResponse, decodeRpcStatus, STATUS_DETAILS_KEY } from '../replies.ts'
import { GRPC_METHODS, type Signal } from '../signals.ts'
import type { Endpoint } from './endpoint.ts'
import { MAX_REPLY_BYTES, SendError, type SendFault, type Transport } from './transport.ts'

const RETRYABLE_CODES = new Set([
  status.CANCELLED,
  status.ABORTED,
  status.OUT_OF_RANGE,
  status.UNAVAILABLE,
  status.DATA_LOSS,
])
/** Codes that grpc-js also makes up itself, when a connection fails or the peer speaks something else. */
const LOCAL_CODES = new Set([status.CANCELLED, status.UNAVAILABLE, status.INTERNAL])

const HTTP_PORT = 80

const isUnanswered = (fault: SendFault): boolean => fault === 'no_answer' || fault === 'timeout'

function faultOf(error: ServiceError, retryAfterMs: number | undefined): SendFault {
  const { code, metadata, details } = error
  const hasTrailers = Object.keys(metadata.getMap()).length > 0
  const wasCutOff = code !== status.INTERNAL || details.includes('RST_STREAM')
  if (code === status.DEADLINE_EXCEEDED) return 'timeout'
  if (LOCAL_CODES.has(code) && !hasTrailers && wasCutOff) return 'no_answer'
  if (RETRYABLE_CODES.has(code) || (code === status.RESOURCE_EXHAUSTED && retryAfterMs !== undefined)) return 'busy'
  if (code === status.INVALID_ARGUMENT || code === status.RESOURCE_EXHAUSTED) return 'bad_data'
  return code === status.UNIMPLEMENTED ? 'no_route' : 'refused'
}

function toSendError(error: ServiceError, signal: Signal, { label, scrub }: Endpoint): SendError {
  const [details] = error.metadata.get(STATUS_DETAILS_KEY)
  const retryAfterMs = Buffer.isBuffer(details) ? decodeRpcStatus(details, 'protobuf')?.retryAfterMs : undefined
  const fault = faultOf(error, retryAfterMs)
  const what = isUnanswered(fault)
    ? `no answer from ${label} over gRPC`
    : `${label} answered gRPC ${status[error.code]} for ${signal}`
  return new SendError(`${what}: ${scrub(error.details)}`, fault, retryAfterMs)
}

/** grpc-js reads only the lower-case proxy variables, so it is told what it would have worked out from them. */
function tunnelThrough({ username, password }: URL, authority: string): ClientOptions {
  return {
    'grpc.default_authority': authority,
    'grpc.http_connect_target': `dns:${authority}`,
    ...(username && { 'grpc.http_connect_creds': `${percentDecode(username)}:${percentDecode(password)}` }),
  }
}

function connect({ host, port, tls, gzip, proxy }: Endpoint): Client {
  const credentials = tls
    ? ChannelCredentials.createSsl(tls.ca, tls.key, tls.cert, { rejectUnauthorized: tls.rejectUnauthorized })
    : ChannelCredentials.createInsecure()
  const authority = `${host}:${port}`
  return new Client(`dns:${proxy ? `${proxy.hostname}:${proxy.port || HTTP_PORT}` : authority}`, credentials, {
    ...(proxy && tunnelThrough(proxy, authority)),
    'grpc.primary_user_agent': 'spanwatch',
    'grpc.default_compression_algorithm': gzip ? compressionAlgorithms.gzip : compressionAlgorithms.identity,
    'grpc.max_receive_message_length': MAX_REPLY_BYTES,
    'grpc.enable_channelz': 0,
    'grpc.enable_http_proxy': 0,
    'grpc.enable_retries': 0,
    'grpc.service_config_disable_resolution': 1,
    'grpc.use_local_subchannel_pool': 1,
  })
}

export function createGrpcTransport(endpoint: Endpoint): Transport {
  const metadata = new Metadata()
  for (const [name, value] of Object.entries(endpoint.headers)) metadata.set(name, value)
  const asIs = (bytes: Buffer): Buffer => bytes
  let current: Client | undefined

  const close = (): void => {
    current?.close()
    current = undefined
  }

  return {
    encoding: 'protobuf',
    send: (signal, body) =>
      new Promise((resolve, reject) => {
        current ??= connect(endpoint)
        const client = current
        const options = { deadline: Date.now() + endpoint.timeoutMs }
        client.makeUnaryRequest(GRPC_METHODS[signal], asIs, asIs, body, metadata.clone(), options, (error, reply) => {
          if (!error) return resolve(decodeResponse(signal, reply ?? Buffer.alloc(0), 'protobuf'))
          const failure = toSendError(error, signal, endpoint)
          // A failed channel refuses calls for up to two minutes. The caller sets the pace, so start afresh.
          if (isUnanswered(failure.fault) && client === current) close()
          reject(failure)
        })
      }),
    close,
  }
}
