import { once } from 'node:events'
import { type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http'
import { connect as connectHttp2 } from 'node:http2'
import { connect } from 'node:net'
import { text } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { plainLog, plainSpan } from '../../../test/support/otlp-arbitraries.ts'
import { ANY_PORT, selfSignedCertificate, senderTo, startRecordingReceivers } from '../../../test/support/receivers.ts'
import { RetryableError } from '../../support/errors.ts'
import { silentLogger } from '../../support/log.ts'
import { encodeLogsJson, encodeTracesJson } from '../json/encode.ts'
import { GRPC_METHODS } from '../signals.ts'
import { startReceivers } from './index.ts'
import { receiverSchema } from './settings.ts'

const MB = 1024 * 1024
const ONE_SPAN = encodeTracesJson([plainSpan(1)])
const spanOfSize = (number: number, bytes: number) => plainSpan(number, { name: 'x'.repeat(bytes) })

function gate() {
  let open = () => {}
  const opened = new Promise<void>((resolve) => {
    open = resolve
  })
  return { open, wait: vi.fn(() => opened) }
}

async function call(url: string, body: string | Buffer, headers: OutgoingHttpHeaders = {}, method = 'POST') {
  const outgoing = request(url, { method, headers: { 'content-type': 'application/json', ...headers } }).end(body)
  const [response] = (await once(outgoing, 'response')) as [IncomingMessage]
  return { status: response.statusCode, headers: response.headers, body: await text(response) }
}

describe.each([
  ['grpc', 'grpcUrl'],
  ['http/protobuf', 'httpUrl'],
  ['http/json', 'httpUrl'],
] as const)('%s', (protocol, url) => {
  const start = async (...settings: Parameters<typeof startRecordingReceivers>) => {
    const server = await startRecordingReceivers(...settings)
    const to = (more = {}) => senderTo({ url: server[url], protocol, ...more })
    return { ...server, to, sender: to() }
  }

  it('reports a bad span as a partial success', async () => {
    const { sender, got } = await start()
    const accepted = await sender.send('traces', [plainSpan(1), plainSpan(2, { spanId: '' })])
    expect(accepted).toEqual({ rejected: 1, message: expect.stringContaining('spanId') })
    expect(got).toMatchObject({ spans: [plainSpan(1)], refused: [['traces', 'invalid', 1]] })
  })

  it.each([
    [new RetryableError('busy', 'overloaded'), 'overloaded', 1000],
    [new RetryableError('down', 'unavailable'), 'unavailable', 2000],
    [new TypeError('private detail'), 'unavailable', 2000],
  ])('asks for a retry after %s', async (error, reason, retryAfterMs) => {
    const { to, got } = await start({}, () => Promise.reject(error))
    const sender = to({ timeout_seconds: 2 })
    const failure = await sender.send('logs', [plainLog('hello')]).catch((thrown) => thrown)
    expect(failure).toMatchObject({ fault: 'busy', retryAfterMs, message: expect.not.stringContaining('private') })
    expect(got.refused).toEqual([['logs', reason, 1]])
  })

  it.each(['none', 'gzip'])('refuses for good a request that is too large (compression %s)', async (compression) => {
    const { to, bytesInFlight } = await start({ max_request_mb: 1 })
    const sender = to({ compression })
    const refusal = { retryable: false, message: expect.stringContaining('max_request_mb') }
    await expect(sender.send('traces', [spanOfSize(1, 3 * MB)])).rejects.toMatchObject(refusal)
    await expect(sender.send('traces', [spanOfSize(1, MB / 2)])).resolves.toMatchObject({ rejected: 0 })
    expect(bytesInFlight()).toBe(0)
  })

  it('bounds the bytes in flight, and serves those who waited', async () => {
    const { open, wait } = gate()
    const { to, got, bytesInFlight } = await start({ max_in_flight_mb: 2, max_wait_seconds: 60 }, wait)
    const sender = to({ compression: 'gzip', timeout_seconds: 60 })
    const sends = Array.from({ length: 30 }, (_, index) => sender.send('traces', [spanOfSize(index, MB)]))
    await vi.waitFor(() => expect(wait).toHaveBeenCalled(), 30_000)
    await new Promise((resolve) => setTimeout(resolve, 200))
    expect(bytesInFlight()).toBeLessThan(8 * MB)
    open()
    await Promise.all(sends)
    expect([got.spans.length, bytesInFlight()]).toEqual([30, 0])
  })

  it('refuses retryably when the other receiver has filled the budget', async () => {
    const { open, wait } = gate()
    const server = await start({ max_in_flight_mb: 1, max_wait_seconds: 0.5 }, wait)
    const other = senderTo({ url: url === 'grpcUrl' ? server.httpUrl : server.grpcUrl })
    const first = other.send('traces', [spanOfSize(1, 2 * MB)])
    await vi.waitFor(() => expect(wait).toHaveBeenCalled(), 30_000)
    await expect(server.to({ timeout_seconds: 2 }).send('traces', [spanOfSize(2, MB)])).rejects.toMatchObject({
      fault: 'busy',
    })
    open()
    await first
  })

  it('answers the calls in flight before it closes', async () => {
    const { open, wait } = gate()
    const { sender, close, got } = await start({}, wait)
    const sending = sender.send('traces', [plainSpan(1)])
    await vi.waitFor(() => expect(wait).toHaveBeenCalled(), 30_000)
    setTimeout(open, 50)
    await close()
    expect(got.spans).toHaveLength(1)
    await expect(sending).resolves.toMatchObject({ rejected: 0 })
    await expect(sender.send('traces', [plainSpan(2)])).rejects.toMatchObject({ retryable: true })
  })

  it('needs a right token, and logs none', async () => {
    const { sender, to, got } = await start({ bearer_tokens: ['sesame', 'second'] })
    const withToken = (token: string) => to({ headers: { Authorization: `Bearer ${token}` } })
    await expect(withToken('sesam').send('traces', [plainSpan(1)])).rejects.toMatchObject({ fault: 'refused' })
    await expect(sender.send('traces', [plainSpan(2)])).rejects.toMatchObject({ fault: 'refused' })
    await withToken('second').send('traces', [plainSpan(3)])
    expect(got.spans).toEqual([plainSpan(3)])
    expect(got.logged).toEqual([expect.not.stringContaining('sesam')])
  })

  it('speaks mutual TLS', async () => {
    const [own, client] = [selfSignedCertificate(), selfSignedCertificate()]
    const { to, got } = await start({ tls: { ...own, client_ca: client.cert } })
    const send = (tls: object, number: number) => to({ tls }).send('traces', [plainSpan(number)])
    await expect(send({ ca: own.cert }, 1)).rejects.toThrow('no answer')
    await expect(send({ ca: own.cert, ...own }, 2)).rejects.toThrow('no answer')
    await expect(send(client, 3)).rejects.toThrow(/self.signed/)
    await send({ ca: own.cert, ...client }, 4)
    await send({ insecure: true, ...client }, 5)
    expect(got.spans).toEqual([plainSpan(4), plainSpan(5)])
  })
})

describe('a gRPC call is given the time of its deadline', () => {
  it('to outlast a failure of storage', async () => {
    const down = new RetryableError('down', 'unavailable')
    const { grpcUrl, got } = await startRecordingReceivers({}, vi.fn().mockRejectedValueOnce(down))
    await senderTo({ url: grpcUrl, protocol: 'grpc' }).send('traces', [plainSpan(1)])
    expect(got).toMatchObject({ spans: [plainSpan(1)], refused: [] })
  })

  it('to wait for room', async () => {
    const { open, wait } = gate()
    const { grpcUrl, got } = await startRecordingReceivers({ max_in_flight_mb: 1, max_wait_seconds: 0.01 }, wait)
    const sender = senderTo({ url: grpcUrl, protocol: 'grpc', timeout_seconds: 60 })
    const first = sender.send('traces', [spanOfSize(1, 2 * MB)])
    await vi.waitFor(() => expect(wait).toHaveBeenCalled(), 30_000)
    setTimeout(open, 500)
    await Promise.all([first, sender.send('traces', [spanOfSize(2, MB)])])
    expect(got.spans).toHaveLength(2)
  })
})

describe('HTTP', () => {
  it.each([
    [200, '/v1/traces', ONE_SPAN, { 'content-type': 'Application/JSON; charset=utf-8' }, '{}'],
    [200, '//v1/traces/?x=1', '{}', {}, '{}'],
    [200, '/v1/metrics', '', {}, '{}'],
    [400, '/v1/traces', '{"secret": nope}', {}, 'not valid JSON: Unexpected token'],
    [400, '/v1/traces', '[]', {}, 'a JSON object'],
    [400, '/v1/traces', encodeLogsJson([plainLog('')]), {}, 'send it to /v1/logs'],
    [400, '/v1/traces', ONE_SPAN, { 'content-type': 'application/x-protobuf' }, 'the body is JSON'],
    [400, '/v1/traces', gzipSync(ONE_SPAN).subarray(0, 40), { 'content-encoding': 'gzip' }, 'not valid gzip'],
    [403, '/v1/traces', ONE_SPAN, { origin: 'https://elsewhere.example' }, 'allowed_origins'],
    [403, '/v1/traces', ONE_SPAN, { host: 'elsewhere.example' }, 'allowed_hosts'],
    [404, '/', ONE_SPAN, {}, 'OTEL_EXPORTER_OTLP_ENDPOINT'],
    [413, '/v1/traces', `[${'[],'.repeat(2000)}0]`, {}, 'max_values'],
    [415, '/v1/traces', ONE_SPAN, { 'content-type': 'text/plain' }, 'Content-Type'],
    [415, '/v1/traces', ONE_SPAN, { 'content-encoding': 'br' }, 'gzip'],
  ])('answers %i at %s (%#)', async (status, path, body, headers, said) => {
    const { httpUrl, got } = await startRecordingReceivers({ max_values: 1000 })
    const reply = await call(httpUrl + path, body, headers)
    expect(reply).toMatchObject({ status, body: expect.stringContaining(said) })
    expect(got.spans).toHaveLength(status === 200 && body === ONE_SPAN ? 1 : 0)
    expect(got.logged.join()).not.toContain('secret')
  })

  it('answers another method with 405', async () => {
    const { httpUrl } = await startRecordingReceivers()
    expect(await call(`${httpUrl}/v1/traces`, '', {}, 'GET')).toMatchObject({ status: 405, headers: { allow: 'POST' } })
  })

  it('lets an allowed page send', async () => {
    const origin = 'https://app.example'
    const { httpUrl } = await startRecordingReceivers({ allowed_origins: [origin] })
    const headers = { 'access-control-allow-origin': origin }
    expect(await call(`${httpUrl}/v1/traces`, '', { origin }, 'OPTIONS')).toMatchObject({ status: 204, headers })
    expect(await call(`${httpUrl}/v1/traces`, ONE_SPAN, { origin })).toMatchObject({ status: 200, headers })
  })
})

describe('slow clients', () => {
  it.each([
    '',
    'POST /v1/tr',
    'POST /v1/traces HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{',
  ])('are cut off over HTTP (%#)', async (sent) => {
    const { http, bytesInFlight } = await startRecordingReceivers({ read_timeout_seconds: 0.2 })
    const socket = connect(http)
    socket.write(sent)
    expect(await text(socket)).toContain('HTTP/1.1 408')
    expect(bytesInFlight()).toBe(0)
  })

  it('are cut off over gRPC', async () => {
    const { grpcUrl, bytesInFlight } = await startRecordingReceivers({ read_timeout_seconds: 0.5 })
    const session = connectHttp2(grpcUrl)
    onTestFinished(() => session.destroy())
    const stream = session.request({
      ':method': 'POST',
      ':path': GRPC_METHODS.traces,
      'content-type': 'application/grpc',
    })
    stream.write(Buffer.from([0, 0, 0, 1, 0, 10]))
    const [headers] = await once(stream, 'response')
    expect([headers['grpc-status'], bytesInFlight()]).toEqual(['4', 0])
  })
})

it.each(['grpc', 'http'] as const)('names --%s when its port is in use', async (name) => {
  const taken = (await startRecordingReceivers())[name]
  const sink = { accept: async () => {}, acceptMetrics: async () => {} }
  const options = { grpc: ANY_PORT, http: ANY_PORT, settings: receiverSchema.parse({}), logger: silentLogger, sink }
  await expect(startReceivers({ ...options, [name]: taken })).rejects.toThrow(new RegExp(`in use.*--${name}`))
})
