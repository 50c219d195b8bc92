import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { encodeTracesJson } from '../../src/otlp/json/encode.ts'
import { packagePath } from '../../src/support/paths.ts'
import { loopingRun } from '../support/runs.ts'
import { jsonLines, spanwatch, startServe, temporaryFile, temporaryFolder } from '../support/serve.ts'

const caseFile = (name) => packagePath(`test/fixtures/cases/traces/${name}.json`)

test('demo shows real findings, says that its agents are scripted, and leaves data to look at', async () => {
  const data = ['--data', join(temporaryFolder(), 'data')]
  const demo = await spanwatch(['demo', ...data], { env: { OTEL_TRACES_SAMPLER: 'always_off' } })
  expect(demo.code).toBe(0)
  expect(demo.stdout).toContain('scripted')
  expect(demo.stdout).toContain('support-bot: flagged at step 4 of 8')
  expect(demo.stdout).toMatch(/completion\/false_success +demo › billing-agent › issue_refund/)
  expect(demo.stdout).toContain('trip-planner: 3 steps, nothing found')

  const [loop] = jsonLines(
    (await spanwatch(['findings', ...data, '--detector', 'loop', '--since', '1h', '--format', 'jsonl'])).stdout,
  )
  expect(loop).toMatchObject({
    type: 'finding',
    kind: 'spinning',
    agent: 'support-bot',
    subject: 'search_orders',
    count: 6,
  })
  const { stdout } = await spanwatch(['show', loop.trace_id.slice(0, 8), ...data])
  expect(stdout).toMatch(/execute_tool search_orders .*"orders".*\n\n +critical +loop\/spinning/)
  expect(await spanwatch(['show', 'f'.repeat(32), ...data])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('no trace'),
  })

  const queries = [...readFileSync(packagePath('README.md'), 'utf8').matchAll(/^SELECT[^;]*/gm)]
  expect(queries).toHaveLength(5)
  for (const [sql] of queries)
    expect(jsonLines((await spanwatch(['query', sql, ...data, '--format', 'jsonl'])).stdout), sql).not.toEqual([])
})

test('analyze reads standard input, and exits with 1 only when --fail-on is met', async () => {
  const input = readFileSync(caseFile('key-order'))
  const run = (severity) =>
    spanwatch(['analyze', '-', '--detectors', 'loop', '--format', 'jsonl', '--fail-on', severity], { input })
  const [met, unmet] = await Promise.all([run('warning'), run('critical')])
  expect([met.code, unmet.code]).toEqual([1, 0])
  expect(jsonLines(met.stdout)).toMatchObject([
    { type: 'finding', detector: 'loop', kind: 'spinning', status: 'active' },
    { type: 'trace', checks: { loop: 'checked', cost: 'disabled' } },
  ])
})

test('span text cannot act on the terminal, and colour is only for one', async () => {
  const file = temporaryFile('run.json', encodeTracesJson(loopingRun(3, { service: 'a\x1b[2J\u202eb' }).end()))
  const args = ['analyze', file, '--detectors', 'loop']
  const [plain, coloured] = await Promise.all([
    spanwatch(args, { env: { CI: 'true', FORCE_COLOR: '' } }),
    spanwatch(args, { env: { FORCE_COLOR: '1' } }),
  ])
  expect(plain.stdout).toContain('a\\u001b[2J\\u202eb')
  expect(plain.stdout).not.toContain('\x1b')
  expect(coloured.stdout).toContain('\x1b[33mwarning')
})

test('errors name the cause and the fix', async () => {
  const running = await startServe({ config: { models: { enabled: false } } })
  const fresh = () => ['--data', join(temporaryFolder(), 'data')]
  const free = ['--grpc', '127.0.0.1:0', '--http', '127.0.0.1:0', '--ui', '127.0.0.1:0']
  const nowhere = join(temporaryFolder(), 'nowhere')
  const faults = [
    [['serve', ...fresh(), ...free, '--grpc', new URL(running.grpcUrl).host], /in use.*--grpc/s],
    [['serve', ...fresh(), ...free, '--ui', new URL(running.pageUrl).host], /in use.*--ui/s],
    [['serve', ...running.storage, ...free], /locked by another process.*--data/],
    [['serve', ...fresh(), ...free, '--forward', 'localhost:4317'], /URL for forward is not valid.*http:\/\//],
    [['serve', ...fresh(), ...free, '--findings-only'], /--forward URL/],
    [['analyze', temporaryFile('notes.txt', 'Buy milk.')], /notes\.txt/],
    [['analyze', caseFile('paging'), '--detectors', 'lop'], /Did you mean "loop"/],
    [['findings', '--data', nowhere], /no spanwatch data/],
    [['show', 'zz', ...running.storage], /not a trace id/],
    [['analyse'], /Did you mean analyze/],
  ]
  for (const [args, message] of faults) {
    const { code, stdout, stderr } = await spanwatch(args)
    expect({ code, stdout, stderr }, args.join(' ')).toEqual({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(message),
    })
    expect(stderr).not.toContain('    at ')
  }
  expect(existsSync(nowhere)).toBe(false)
})
