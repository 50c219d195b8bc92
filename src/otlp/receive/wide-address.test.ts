import { expect, it, vi } from 'vitest'
import { silentLogger } from '../../support/log.ts'
import { guardFor } from './http.ts'
import { warnIfExposed } from './index.ts'
import { receiverSchema } from './settings.ts'

const WIDE = { host: '0.0.0.0', port: 4318 }

it('takes any service name on a wide address, but no web page', () => {
  const host = 'spanwatch.observability:4318'
  const guard = guardFor({ address: WIDE, settings: receiverSchema.parse({}) })
  expect(guard({ host })).toBeUndefined()
  expect(guard({ host, origin: `http://${host}` })).toContain('allowed_origins')
  const narrowed = guardFor({ address: WIDE, settings: receiverSchema.parse({ allowed_hosts: ['traces.example'] }) })
  expect(narrowed({ host })).toContain('allowed_hosts')
})

it.each([
  [{ host: '::1', port: 4318 }, {}, []],
  [WIDE, {}, ['no authentication', 'not encrypted']],
  [WIDE, { bearer_tokens: ['sesame'] }, ['not encrypted']],
  [WIDE, { tls: { cert: 'a.pem', key: 'a.key', client_ca: 'b.pem' } }, []],
])('warns of what an address exposes (%#)', (address, settings, warnings) => {
  const warn = vi.fn()
  warnIfExposed([address], { settings: receiverSchema.parse(settings), logger: { ...silentLogger, warn } })
  expect(warn.mock.calls).toEqual(warnings.map((warning) => [expect.stringContaining(warning)]))
})
