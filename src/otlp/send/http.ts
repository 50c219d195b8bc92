import http, { type IncomingMessage } from 'node:http'
import https from 'node:https'
import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import { codeOf, messageOf } from '../../support/errors.ts'
import { withoutBrackets } from '../../support/net/address.ts'
import { decodeFailure, decodeReceipt, type Receipt } from '../replies.ts'
import { CONTENT_TYPES, type Encoding, encodingOf, httpPathOf, type Signal } from '../signals.ts'
import type { Endpoint } from './endpoint.ts'
import { MAX_REPLY_BYTES, SendError, type SendFault, type Transport } from './transport.ts'

const compress = promisify(gzip)
const RETRYABLE_STATUSES = new Set([429, 502, 503, 504])

function faultOf(status: number): SendFault {
  if (RETRYABLE_STATUSES.has(status)) return 'busy'
  if (status === 400 || status === 413) return 'bad_data'
  return status === 404 || status === 405 ? 'no_route' : 'refused'
}

/** Retry-After holds seconds or a date. */
export function retryDelayOf(header = ''): number | undefined {
  const delay = /^\d+(?:\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()
  return Number.isFinite(delay) ? Math.max(0, delay) : undefined
}

/** As much as arrives. The status is known by now, so a body that breaks off changes nothing. */
async function readReply(response: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of response) {
      size += chunk.length
      if (size > MAX_REPLY_BYTES) break
      chunks.push(chunk)
    }
  } catch {
    return Buffer.alloc(0)
  }
  return Buffer.concat(chunks)
}

function interpret(
  response: IncomingMessage,
  body: Buffer,
  signal: Signal,
  endpoint: Endpoint,
  sent: Encoding,
): Receipt {
  const { statusCode: status = 0, headers } = response
  const encoding = encodingOf(headers['content-type'])
  const isPage =
    headers['content-type']?.startsWith('text/html') && body.toString('utf8', 0, 64).trimStart().startsWith('<')
  if (status >= 200 && status < 300) {
    // Jaeger's UI port, for one, answers 200 to anything.
    if (isPage) throw new SendError(`${endpoint.label} answered with a web page: use its OTLP port`, 'no_route')
    return decodeReceipt(signal, body, encoding ?? sent)
  }
  const said = (encoding && decodeFailure(body, encoding)?.message) || (isPage ? '' : body.toString())
  const message = `${endpoint.label} answered HTTP ${status} for ${signal}${said && `: ${endpoint.scrub(said)}`}`
  throw new SendError(message, faultOf(status), retryDelayOf(headers['retry-after']))
}

export function createHttpTransport(endpoint: Endpoint, encoding: Encoding): Transport {
  const client = endpoint.tls ? https : http
  const agent = new client.Agent({ keepAlive: true, ...endpoint.tls })

  const post = (signal: Signal, body: Buffer): Promise<IncomingMessage> =>
    new Promise((resolve, reject) => {
      const options = {
        agent,
        method: 'POST',
        host: withoutBrackets(endpoint.host),
        port: endpoint.port,
        path: endpoint.basePath + httpPathOf(signal) + endpoint.query,
        signal: AbortSignal.timeout(endpoint.timeoutMs),
        headers: {
          'user-agent': 'spanwatch',
          ...endpoint.headers,
          'content-type': CONTENT_TYPES[encoding],
          'content-length': body.length,
          ...(endpoint.gzip && { 'content-encoding': 'gzip' }),
        },
      }
      client.request(options, resolve).on('error', reject).end(body)
    })

  const unanswered = (error: unknown): never => {
    const what = `no answer from ${endpoint.label} over HTTP`
    if (codeOf(error) === 'ABORT_ERR') throw new SendError(`${what} in ${endpoint.timeoutMs / 1000} s`, 'timeout')
    // A failure at each of several addresses has a code but no message.
    throw new SendError(`${what}: ${endpoint.scrub(messageOf(error) || (codeOf(error) ?? ''))}`, 'no_answer')
  }

  return {
    encoding,
    async send(signal, body) {
      const response = await post(signal, endpoint.gzip ? await compress(body) : body).catch(unanswered)
      return interpret(response, await readReply(response), signal, endpoint, encoding)
    },
    close: () => agent.destroy(),
  }
}
