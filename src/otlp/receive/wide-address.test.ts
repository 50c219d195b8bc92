import { expect, it } from 'vitest'
import { guardFor } from './http.ts'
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
