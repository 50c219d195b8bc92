import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { request } from 'node:http'
import { expect, test } from 'vitest'
import { apiOf, call } from '../support/api.ts'
import { selfSignedCertificate } from '../support/receivers.ts'
import { eventually, startServe } from '../support/serve.ts'

const models = { enabled: false }

test('a page elsewhere can neither read nor write, unless it is allowed; probes always can', async () => {
  const serve = await startServe({ config: { models, page: { allowed_origins: ['https://app.example'] } } })
  const { send } = apiOf(serve)
  const put = (headers, body = {}) => send('/findings/1/mark', { method: 'PUT', headers, body })
  for (const headers of [{ host: 'rebound.example' }, { origin: 'https://other.example' }, { origin: 'null' }]) {
    const read = await send('/findings', { headers })
    expect([read.status, (await put(headers)).status]).toEqual([403, 403])
    expect(read.headers['access-control-allow-origin']).toBeUndefined()
  }
  expect(await send('/findings', { method: 'OPTIONS', headers: { origin: 'https://app.example' } })).toMatchObject({
    status: 204,
    headers: { 'access-control-allow-origin': 'https://app.example' },
  })
  expect((await put({ 'content-type': 'text/plain' })).status).toBe(415)
  expect((await put({}, '{')).status).toBe(400)
  expect((await put({}, { note: 'x'.repeat(70_000) })).status).toBe(413)
  expect((await send('/conversations/%ff/verdict')).status).toBe(400)
  expect((await send('/overview', { method: 'POST' })).status).toBe(405)
  expect((await call(serve.pageUrl, { path: '/../package.json' })).status).toBe(404)
  expect((await call(serve.pageUrl)).headers['content-security-policy']).toMatch(
    /^default-src 'none'; script-src 'self';/,
  )
  expect((await call(`${serve.pageUrl}/readyz`, { headers: { host: 'probe.example' } })).status).toBe(200)

  // An export that is still being sent keeps the process in its drain.
  const headers = { 'content-type': 'application/json', 'content-length': 2, expect: '100-continue' }
  const slow = request(`${serve.httpUrl}/v1/traces`, { method: 'POST', headers, agent: false })
  await once(slow, 'continue')
  const stopped = serve.stop()
  await eventually(async () =>
    expect(await call(`${serve.pageUrl}/readyz`)).toMatchObject({ status: 503, text: 'stopping\n' }),
  )
  expect((await call(`${serve.pageUrl}/healthz`)).status).toBe(200)
  slow.end('{}')
  expect(await stopped).toBe(0)
})

test('with TLS, client certificates and tokens, only the probes are open', async () => {
  const { cert, key } = selfSignedCertificate()
  const page = { bearer_tokens: ['sesame'], tls: { cert, key, client_ca: cert } }
  const serve = await startServe({ config: { models, page } })
  const ca = readFileSync(cert)
  const identity = { cert: ca, key: readFileSync(key) }
  const statuses = (options) =>
    Promise.all(
      ['/healthz', '/readyz', '/', '/metrics', '/api/v1/findings'].map(
        async (path) => (await call(serve.pageUrl + path, { ca, servername: 'localhost', ...options })).status,
      ),
    )
  const headers = { authorization: 'Bearer sesame' }
  expect(await statuses({ headers })).toEqual([200, 200, 403, 403, 403])
  expect(await statuses(identity)).toEqual([200, 200, 200, 401, 401])
  expect(await statuses({ ...identity, headers: { authorization: 'Bearer sesam' } })).toEqual([200, 200, 200, 401, 401])
  expect(await statuses({ ...identity, headers })).toEqual([200, 200, 200, 200, 200])
  expect(serve.output.stderr).not.toContain('sesame')
})
