import { expect, test, vi } from 'vitest'
import { spanwatch, temporaryFolder } from '../../../test/support/serve.ts'
import { silentLogger } from '../log.ts'
import { checkExposure } from './exposure.ts'

test.each([
  ['::1', {}, []],
  ['0.0.0.0', { allow_anonymous: true }, ['Anyone who can reach', 'not encrypted']],
  ['0.0.0.0', { bearer_tokens: ['sesame'] }, ['not encrypted']],
  ['::', { tls: { cert: 'a.pem', client_ca: 'b.pem' } }, []],
])('%s with %j may listen, and is told what it lacks', (host, settings, warnings) => {
  const warn = vi.fn()
  checkExposure('page', [{ host, port: 1 }], { bearer_tokens: [], tls: {}, ...settings }, { ...silentLogger, warn })
  expect(warn.mock.calls).toEqual(warnings.map((warning) => [expect.stringContaining(warning)]))
})

test.each([
  ['serve', '--ui', 'page'],
  ['serve', '--grpc', 'receiver'],
  ['demo', '--http', 'receiver'],
])('%s %s beyond loopback does not start without a token', async (command, flag, section) => {
  const { code, stderr } = await spanwatch([command, flag, '0.0.0.0:0', '--data', temporaryFolder()])
  expect(code).toBe(2)
  expect(stderr).toContain(`${section}.allow_anonymous`)
})
