import { once } from 'node:events'
import { createServer, request } from 'node:http'
import { connect } from 'node:net'
import { expect, onTestFinished, test, vi } from 'vitest'
import { plainSpan } from '../../../test/support/otlp-arbitraries.ts'
import { selfSignedCertificate, senderTo, startRecordingReceivers } from '../../../test/support/receivers.ts'
import { WebhookSender } from '../../outputs/webhook/sender.ts'
import { webhooksSchema } from '../../outputs/webhook/settings.ts'
import { proxyFor } from '../../support/net/proxy.ts'

const HOST = 'backend.internal'

function setVariables(variables) {
  for (const name of ['http_proxy', 'https_proxy', 'all_proxy', 'no_proxy'].flatMap((n) => [n, n.toUpperCase()]))
    vi.stubEnv(name, variables[name])
  onTestFinished(() => void vi.unstubAllEnvs())
}

/** It takes every host for this machine. */
async function startProxy() {
  const seen = []
  const server = createServer((incoming, response) => {
    const { host, port, pathname: path } = new URL(incoming.url)
    seen.push([host, incoming.headers['proxy-authorization']])
    const onward = request({ host: '127.0.0.1', port, path, method: 'POST', headers: incoming.headers })
    incoming.pipe(onward).on('response', (reply) => reply.pipe(response.writeHead(reply.statusCode, reply.headers)))
  })
  server.on('connect', (incoming, client) => {
    seen.push([incoming.url, incoming.headers['proxy-authorization']])
    const onward = connect(Number(incoming.url.split(':')[1]), '127.0.0.1').on('error', () => {})
    client.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n')
    client.pipe(onward).pipe(client)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return { url: `http://ada:open%20sesame@127.0.0.1:${server.address().port}`, seen }
}

test.each([
  ['http', 'http', 'HTTP_PROXY'],
  ['https', 'http', 'https_proxy'],
  ['grpc', 'grpc', 'HTTP_PROXY'],
  ['grpcs', 'grpc', 'HTTPS_PROXY'],
])('%s:// goes through the proxy', async (scheme, receiver, variable) => {
  const tls = scheme.endsWith('s') ? selfSignedCertificate(HOST) : undefined
  const [server, proxy] = await Promise.all([startRecordingReceivers(tls && { tls }), startProxy()])
  setVariables({ [variable]: proxy.url })
  const authority = `${HOST}:${server[receiver].port}`
  await senderTo({ url: `${scheme}://${authority}`, tls: { ca: tls?.cert } }).send('traces', [plainSpan(1)])
  expect(server.got.spans).toEqual([plainSpan(1)])
  expect(proxy.seen).toEqual([[authority, `Basic ${btoa('ada:open sesame')}`]])
})

test('so does a webhook', async () => {
  const [server, proxy] = await Promise.all([startRecordingReceivers(), startProxy()])
  setVariables({ HTTP_PROXY: proxy.url })
  const [settings] = webhooksSchema.parse([{ url: `http://${HOST}:${server.http.port}/v1/traces` }])
  const sender = new WebhookSender(settings, 'webhook 1')
  onTestFinished(() => sender.close())
  await sender.send({ id: 'a-1' })
  expect(proxy.seen).toHaveLength(1)
})

test('loopback and the hosts of NO_PROXY have none', () => {
  setVariables({ HTTP_PROXY: 'proxy.internal:3128', NO_PROXY: '.svc' })
  const hosts = ['localhost', '[::1]', 'jaeger.svc', HOST]
  const proxies = hosts.map((host) => proxyFor(new URL(`http://${host}`))?.host)
  expect(proxies).toEqual([undefined, undefined, undefined, 'proxy.internal:3128'])
})
