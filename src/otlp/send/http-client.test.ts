import { once } from 'node:events'
import { createServer } from 'node:net'
import { expect, onTestFinished, test } from 'vitest'
import { HttpClient, isTimeout } from './http-client.ts'

async function clientOfSilentServer(settings) {
  const server = createServer((socket) => socket.on('error', () => {}).resume()).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const client = new HttpClient({ host: '127.0.0.1', port: server.address().port, headers: {}, ...settings })
  onTestFinished(() => {
    client.close()
    server.close()
  })
  return { server, client }
}

test('closing ends a connection that is still in its handshake', async () => {
  const { server, client } = await clientOfSilentServer({ tls: {}, timeoutMs: 3_600_000 })
  const failure = client.post('/', {}, '').catch((error) => error)
  const [socket] = await once(server, 'connection')
  client.close()
  await new Promise((resolve) => socket.on('close', resolve))
  expect(await failure).toBeInstanceOf(Error)
})

test.each([[undefined], [{}]])('silence is a time-out, with TLS settings %j', async (tls) => {
  const { client } = await clientOfSilentServer({ tls, timeoutMs: 50 })
  expect(await client.post('/', {}, '').catch(isTimeout)).toBe(true)
})
