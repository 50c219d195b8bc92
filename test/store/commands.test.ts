import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { rmSync } from 'node:fs'
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest'
import { openStore, type Store } from '../../src/store/index.ts'
import { packagePath } from '../../src/support/paths.ts'
import { plainSpan } from '../support/otlp-arbitraries.ts'
import { temporaryDirectory } from './samples.ts'

const data = temporaryDirectory()
const span = plainSpan(1, { name: '=cmd("x")\u001b[2J\nnext' })
const SQL = 'SELECT SpanName AS name, Duration AS ns, -1 AS "1", NULL AS none FROM otel_traces'
let holder: Store

function spanwatch(...args: string[]): Promise<{ code: number; stdout: string; stderr: string }> {
  const command = [packagePath('dist/cli/main.js'), ...args, '--data', data]
  const env = { ...process.env, FORCE_COLOR: '0' }
  return new Promise((resolve) => {
    execFile(process.execPath, command, { env }, (error, stdout, stderr) =>
      resolve({ code: Number(error?.code ?? 0), stdout, stderr }),
    )
  })
}

beforeAll(async () => {
  holder = await openStore({ role: 'owner', data })
  await holder.records.write({ spans: [span], logs: [] })
})
afterAll(async () => {
  await holder.close()
  rmSync(data, { recursive: true })
})

it.each([
  ['jsonl', '{"name":"=cmd(\\"x\\")\\u001b[2J\\nnext","ns":1000000001,"1":-1,"none":null}\n'],
  ['csv', '"name","ns","1","none"\n"\'=cmd(""x"")\\u001b[2J\nnext",1000000001,-1,\n'],
  ['pretty', `${'name'.padEnd(24)}          ns   1  none\n=cmd("x")\\u001b[2J\\nnext  1000000001  -1  NULL\n`],
])('prints %s in which span text stays text, while another process holds the directory', async (format, stdout) => {
  expect(await spanwatch('query', SQL, '--format', format)).toEqual({ code: 0, stdout, stderr: '' })
})

it('exits with 2 for what it cannot run', async () => {
  const [wrong, partial] = await Promise.all([spanwatch('query', 'SELECT * FROM nope'), spanwatch('erase', '0af7')])
  expect(wrong).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('SHOW TABLES') })
  expect(partial).toMatchObject({ code: 2, stderr: expect.stringContaining('32 hex digits') })
})

it('erases, opening the directory itself once nobody holds it', async () => {
  expect((await spanwatch('erase', span.traceId, '--dry-run')).stdout).toMatch(
    /^Would erase .* 1 trace:\n +1 {2}spans\n$/,
  )
  await holder.close()
  expect((await spanwatch('erase', span.traceId.toUpperCase())).stdout).toMatch(/^Erased .*\n +1 {2}spans\n$/)
  expect(await spanwatch('query', SQL)).toEqual({ code: 0, stdout: '', stderr: 'No rows.\n' })
})

it('ends an endless query when its reader leaves', async () => {
  await holder.close()
  const child = spawn(process.execPath, [
    packagePath('dist/cli/main.js'),
    'query',
    'SELECT * FROM system.numbers',
    '--data',
    data,
  ])
  onTestFinished(() => void child.kill('SIGKILL'))
  await once(child.stdout, 'data')
  child.stdout.destroy()
  expect(await once(child, 'exit')).toEqual([0, null])
})
