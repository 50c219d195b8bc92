import { promisify } from 'node:util'
import { gzip } from 'node:zlib'
import { codeOf, messageOf } from '../../support/errors.ts'
import { decodeResponse, decodeRpcStatus, type ExportResponse } from '../replies.ts'
import { CONTENT_TYPES, type Encoding, encodingOf, httpPathOf, type Signal } from '../signals.ts'
import type { Endpoint } from './endpoint.ts'
import { HttpClient, type HttpResponse, headerOf, isTimeout, retryDelayOf } from './http-client.ts'
import { MAX_REPLY_BYTES, SendError, type SendFault, type Transport } from './transport.ts'

const compress = promisify(gzip)
const RETRYABLE_STATUSES = new Set([429, 502, 503, 504])

function faultOf(status: number): SendFault {
  if (RETRYABLE_STATUSES.has(status)) return 'busy'
  if (status === 400 || status === 413) return 'bad_data'
  return status === 404 || status === 405 ? 'no_route' : 'refused'
}

/** As much as arrives. The status is known by now, so a body that breaks off changes nothing. */
async function readReply(response: HttpResponse): Promise<Buffer> {
  const chunks: Buffer[] = []
  let size = 0
  try {
    for await (const chunk of response.body) {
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
  response: HttpResponse,
  body: Buffer,
  signal: Signal,
  endpoint: Endpoint,
  sent: Encoding,
): ExportResponse {
  const status = response.statusCode
  const contentType = headerOf(response, 'content-type')
  const encoding = encodingOf(contentType)
  const isPage = contentType?.startsWith('text/html') && body.toString('utf8', 0, 64).trimStart().startsWith('<')
  if (status >= 200 && status < 300) {
    // Jaeger's UI port, for one, answers 200 to anything.
    if (isPage) throw new SendError(`${endpoint.label} answered with a web page: use its OTLP port`, 'no_route')
    return decodeResponse(signal, body, encoding ?? sent)
  }
  const said = (encoding && decodeRpcStatus(body, encoding)?.message) || (isPage ? '' : body.toString())
  const message = `${endpoint.label} answered HTTP ${status} for ${signal}${said && `: ${endpoint.scrub(said)}`}`
  throw new SendError(message, faultOf(status), retryDelayOf(response))
}

export function createHttpTransport(endpoint: Endpoint, encoding: Encoding): Transport {
  const client = new HttpClient(endpoint)
  const headers = { 'content-type': CONTENT_TYPES[encoding], ...(endpoint.gzip && { 'content-encoding': 'gzip' }) }
  const post = (signal: Signal, body: Buffer): Promise<HttpResponse> =>
    client.post(endpoint.basePath + httpPathOf(signal) + endpoint.query, headers, body)

  const unanswered = (error: unknown): never => {
    const what = `no answer from ${endpoint.label} over HTTP`
    if (isTimeout(error)) throw new SendError(`${what} in ${endpoint.timeoutMs / 1000} s`, 'timeout')
    // A failure at each of several addresses has a code but no message.
    throw new SendError(`${what}: ${endpoint.scrub(messageOf(error) || (codeOf(error) ?? ''))}`, 'no_answer')
  }

  return {
    encoding,
    async send(signal, body) {
      const response = await post(signal, endpoint.gzip ? await compress(body) : body).catch(unanswered)
      return interpret(response, await readReply(response), signal, endpoint, encoding)
    },
    close: () => client.close(),
  }
}
