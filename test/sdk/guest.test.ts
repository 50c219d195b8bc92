import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { packagePath } from '../../src/support/paths.ts'

test('the SDK loads no ClickHouse, gRPC or CLI, prints nothing, lets go of runs and lets the process end', async () => {
  const { stdout, stderr } = await promisify(execFile)(process.execPath, [
    '--expose-gc',
    packagePath('test/sdk/guest.mjs'),
  ])
  expect(stderr).toBe('')
  const { bytesPerRun, ...report } = JSON.parse(stdout)
  expect(report).toEqual({ stopped: 1200, forbidden: [] })
  // A history takes several times this. What stays is the run's signal, of which there are at most 10,000.
  expect(bytesPerRun).toBeLessThan(8000)
})
