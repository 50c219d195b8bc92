import { describe, expect, it } from 'vitest'
import { selfSignedCertificate } from '../../../test/support/receivers.ts'
import { formatAddress, isLoopback, parseAddress } from './address.ts'
import { createBearerCheck } from './bearer.ts'
import { createBrowserGuard } from './browser-guard.ts'
import { loadServerTls } from './tls.ts'

describe('addresses', () => {
  it.each([
    ['0.0.0.0:4317', '0.0.0.0:4317'],
    ['[::1]:0', '[::1]:0'],
    ['localhost:80', 'localhost:80'],
    [':4317', '127.0.0.1:4317'],
    ['4317', '127.0.0.1:4317'],
  ])('reads %s', (text, address) => {
    expect(formatAddress(parseAddress(text, '--grpc'))).toBe(address)
  })

  it.each(['', 'localhost', '::1:4317', '[nope]:1', 'host:65536', 'http://localhost:4317'])('refuses "%s"', (text) => {
    expect(() => parseAddress(text, '--grpc')).toThrow('--grpc must be HOST:PORT')
  })

  it('knows loopback', () => {
    expect(['127.9.0.1', '[::1]', '::ffff:127.0.0.1', 'LOCALHOST'].filter((host) => !isLoopback(host))).toEqual([])
    expect(['0.0.0.0', '::', '127.0.0.1.example.com', 'localhost.example.com'].filter(isLoopback)).toEqual([])
  })
})

it('takes only a whole, known bearer token', () => {
  const headers = ['Bearer one', 'bearer  two', 'Bearer on', 'Bearer onee', 'Basic one', 'one', 'Bearer ', undefined]
  expect(headers.filter(createBearerCheck(['one', 'two']))).toEqual(['Bearer one', 'bearer  two'])
})

describe('the browser guard', () => {
  const guard = createBrowserGuard({
    section: 'ui',
    allowedHosts: ['*.corp.example', 'Traces.example'],
    allowedOrigins: ['https://app.example/'],
    allowSameOrigin: true,
  })

  it.each([
    'localhost:1',
    '[::1]:1',
    '192.0.2.7',
    'spanwatch:4318',
    'host.docker.internal',
    'a.corp.example',
    'traces.example:443',
  ])('lets %s in', (host) => {
    expect(guard({ host })).toBeUndefined()
  })

  it.each(['other.example', 'localhost.other.example', 'notcorp.example'])('keeps %s out', (host) => {
    expect(guard({ host, origin: `http://${host}` })).toContain('ui.allowed_hosts')
  })

  it('lets in only its own page and those listed', () => {
    const origins = ['http://localhost:1', 'https://app.example', 'http://localhost:2', 'null', 'http://app.example']
    expect(origins.filter((origin) => !guard({ host: 'localhost:1', origin }))).toEqual(origins.slice(0, 2))
  })
})

it('explains wrong TLS settings', () => {
  const { cert, key } = selfSignedCertificate()
  expect(() => loadServerTls({ cert }, 'tls')).toThrow('set both')
  expect(() => loadServerTls({ client_ca: cert }, 'tls')).toThrow('needs TLS')
  expect(() => loadServerTls({ cert: key, key }, 'tls')).toThrow('must be a PEM certificate')
  expect(() => loadServerTls({ cert, key, client_ca: key }, 'tls')).toThrow('holds no PEM certificate')
  expect(() => loadServerTls({ cert, key: '-----BEGIN secret' }, 'tls')).toThrow(
    /^tls.key takes the path of a PEM file, not its text.$/,
  )
})
