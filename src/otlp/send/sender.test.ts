import { createServer, type RequestListener } from 'node:http'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { plainSpan } from '../../../test/support/otlp-arbitraries.ts'
import { ANY_PORT, selfSignedCertificate, senderTo, startRecordingReceivers } from '../../../test/support/receivers.ts'
import { RetryableError, UserError } from '../../support/errors.ts'
import { listen } from '../../support/net/listen.ts'

const MB = 1024 * 1024
const spanOfSize = (number: number, bytes: number) => plainSpan(number, { name: 'x'.repeat(bytes) })

async function startHttpServer(answer: RequestListener) {
  const server = createServer((request, response) => request.resume().on('end', () => answer(request, response)))
  const { port } = await listen(server, ANY_PORT, 'the test')
  const stop = () => server.close().closeAllConnections()
  onTestFinished(stop)
  return { url: `http://127.0.0.1:${port}`, stop }
}

const failureOf = (destination: Parameters<typeof senderTo>[0]) =>
  senderTo(destination)
    .send('traces', [plainSpan(1)])
    .catch((error) => error)

describe.each(['grpcUrl', 'httpUrl'] as const)('finding the protocol at the %s', (url) => {
  it.each([false, true])('sends each span once (TLS: %s)', async (isSecure) => {
    const tls = isSecure ? selfSignedCertificate() : undefined
    const server = await startRecordingReceivers(tls && { tls })
    const sender = senderTo({ url: server[url], tls: { ca: tls?.cert } })
    await sender.send('traces', [plainSpan(1)])
    await sender.send('traces', [plainSpan(2)])
    expect(server.got.spans).toEqual([plainSpan(1), plainSpan(2)])
  })

  it('takes a slow answer as retryable, whatever the other protocol got', async () => {
    const server = await startRecordingReceivers({}, () => new Promise((resolve) => setTimeout(resolve, 600)))
    expect(await failureOf({ url: server[url], timeout_seconds: 0.3 })).toMatchObject({
      fault: 'timeout',
      retryable: true,
    })
  })

  it('reports the answer of the protocol that it speaks', async () => {
    const server = await startRecordingReceivers({ bearer_tokens: ['sesame'] }, () => Promise.reject(new Error()))
    expect(await failureOf({ url: server[url] })).toMatchObject({
      retryable: false,
      message: expect.stringContaining('token'),
    })
    expect(await failureOf({ url: server[url], headers: { authorization: 'Bearer sesame' } })).toMatchObject({
      retryable: true,
    })
  })
})

describe('failures', () => {
  it.each([
    [429, true],
    [502, true],
    [503, true],
    [504, true],
    [301, false],
    [400, false],
    [401, false],
    [404, false],
    [500, false],
  ])('HTTP %i is retryable: %s', async (status, retryable) => {
    const { url } = await startHttpServer((_, response) => response.writeHead(status, { 'retry-after': '7' }).end())
    expect(await failureOf({ url })).toMatchObject({ retryable, retryAfterMs: 7000 })
  })

  it('are retryable when nothing listens, or nothing answers', async () => {
    const { url, stop } = await startHttpServer(() => {})
    expect(await failureOf({ url, timeout_seconds: 0.2 })).toMatchObject({ retryable: true })
    stop()
    expect(await failureOf({ url })).toMatchObject({
      retryable: true,
      message: expect.stringContaining('ECONNREFUSED'),
    })
  })

  it('include a web page that answers 200', async () => {
    const { url } = await startHttpServer((_, response) =>
      response.setHeader('content-type', 'text/html').end('<html>'),
    )
    expect(await failureOf({ url })).toMatchObject({ fault: 'no_route', message: expect.stringContaining('web page') })
  })

  it('never show a credential, even one that the server echoes', async () => {
    const seen = vi.fn()
    const { url } = await startHttpServer(({ url: path, headers }, response) => {
      seen(path, headers.authorization, headers['x-key'])
      response.writeHead(401).end(`${path} ${headers.authorization} ${headers['x-key']} hunter2`)
    })
    const withLogin = `${url.replace('//', '//ada:hunter2@')}/otlp/v1/traces?key=opensesame`
    const { message } = await failureOf({ url: withLogin, headers: { 'X-Key': 'topsecret' } })
    expect(seen).toHaveBeenCalledExactlyOnceWith(
      '/otlp/v1/traces?key=opensesame',
      `Basic ${btoa('ada:hunter2')}`,
      'topsecret',
    )
    expect(message).toBe(`${url} answered HTTP 401 for traces: /otlp/v1/traces*** *** *** ***`)
  })

  it.each([
    { url: 'localhost:4317' },
    { url: 'ftp://ada:hunter2@localhost' },
    { url: 'http://ada:hunter2@localhost:99999' },
    { url: 'grpc://localhost/v1/traces' },
    { url: 'grpc://localhost', protocol: 'http/json' as const },
    { url: 'http://localhost', headers: { key: 'hunter2\nmore' } },
    { url: 'http://localhost', tls: { ca: 'ca.pem' } },
    { url: 'https://localhost', tls: { ca: 'missing.pem' } },
  ])('a wrong destination is a UserError (%#)', (destination) => {
    expect(() => senderTo(destination)).toThrow(UserError)
    expect(() => senderTo(destination)).not.toThrow('hunter2')
  })
})

describe('large batches', () => {
  const spans = [1, 1, 1, 1, 1, 3, 1].map((size, index) => spanOfSize(index, size * MB))

  it('go in order, in requests under 4 MiB', async () => {
    const { grpcUrl, got } = await startRecordingReceivers({ max_request_mb: 4 })
    const sending = senderTo({ url: grpcUrl.replace('http', 'grpc') }).send('traces', [...spans, spanOfSize(9, 5 * MB)])
    await expect(sending).rejects.toMatchObject({ fault: 'bad_data', delivered: spans.length })
    expect(got.spans.map((span) => span.spanId)).toEqual(spans.map((span) => span.spanId))
  })

  it('say how far they got', async () => {
    const failSecond = vi.fn().mockResolvedValueOnce(0).mockRejectedValue(new RetryableError('busy', 'overloaded'))
    const { httpUrl, got } = await startRecordingReceivers({}, failSecond)
    await expect(senderTo({ url: httpUrl }).send('traces', spans)).rejects.toMatchObject({
      retryable: true,
      delivered: 2,
    })
    expect(got.spans).toHaveLength(2)
  })
})
