// Installs the package as users do, in empty folders outside the checkout. Each install takes minutes and up to 1 GB.
import { execFile } from 'node:child_process'
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { promisify } from 'node:util'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { packagePath } from '../../src/support/paths.ts'
import { apiOf } from '../support/api.ts'
import { testDatabase } from '../support/clickhouse-server.ts'
import { loopingRun } from '../support/runs.ts'
import { jsonLines, spanwatch, startServe, temporaryFolder } from '../support/serve.ts'
import { INSTALL_TIMEOUT_MS } from '../support/tools.ts'
import { typeCheck } from '../support/type-check.ts'

const patience = { timeout: INSTALL_TIMEOUT_MS }
/** What `npm run` sets would carry the checkout's own settings into the user's install. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(?:registry|cache|userconfig)$)/.test(name)),
)
const run = async (cwd, command, ...args) => (await promisify(execFile)(command, args, { cwd, env })).stdout

const APPLICATION = `
import { defineDetector, type Finding, z } from 'spanwatch'
import { FindingError, SpanwatchProcessor } from 'spanwatch/sdk'
import { NodeSDK } from '@opentelemetry/sdk-node'
import { trace } from '@opentelemetry/api'

const heard: Finding[] = []
const spanwatch = new SpanwatchProcessor({ onFinding: (finding) => heard.push(finding) })
const logRecordProcessors = [spanwatch.logRecordProcessor]
new NodeSDK({ spanProcessors: [spanwatch], logRecordProcessors, metricReaders: [], autoDetectResources: false }).start()
const tracer = trace.getTracer('app')
const attributes = { 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.call.arguments': '7', 'gen_ai.tool.call.result': '3 items.' }
const reason: unknown = tracer.startActiveSpan('run', () => {
  for (let call = 0; call < 3; call++) tracer.startSpan('execute_tool search', { attributes }).end()
  return spanwatch.signal().reason
})
// @ts-expect-error: the types are real ones
const wrong = () => new SpanwatchProcessor({ severity: 'fatal' })
console.log(heard.map(({ kind }) => kind).join(), reason instanceof FindingError, typeof defineDetector, typeof z.object)
`

let workshop: string
let tarball: string
let gitUrl: string

beforeAll(async () => {
  // A copy of the working tree, so that packing does not rebuild the `dist` that other tests are running.
  workshop = mkdtempSync(join(tmpdir(), 'spanwatch-package-'))
  const source = join(workshop, 'source')
  const files = await run(packagePath(''), 'git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard')
  for (const file of files.split('\0'))
    if (file !== '' && existsSync(packagePath(file))) cpSync(packagePath(file), join(source, file))
  await run(source, 'git', 'init', '--quiet')
  await run(source, 'git', 'add', '--all')
  await run(source, 'git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', 'commit', '-qm', 'Test')
  gitUrl = `git+${pathToFileURL(source)}`
  symlinkSync(packagePath('node_modules'), join(source, 'node_modules'))
  await run(source, 'npm', 'pack', '--pack-destination', workshop)
  tarball = join(
    workshop,
    readdirSync(workshop).find((name) => name.endsWith('.tgz')),
  )
}, INSTALL_TIMEOUT_MS)

afterAll(() => rmSync(workshop, { recursive: true, force: true }))

async function install(spec, manifest = {}) {
  const cwd = temporaryFolder()
  writeFileSync(join(cwd, 'package.json'), JSON.stringify(manifest))
  await run(cwd, 'npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', spec)
  return { cwd, program: join(cwd, 'node_modules/.bin/spanwatch') }
}

async function expectExportsToWork({ cwd }) {
  for (const extension of ['mts', 'cts']) {
    writeFileSync(join(cwd, `app.${extension}`), APPLICATION)
    expect(await typeCheck(cwd, `app.${extension}`, '--noEmit', 'false')).toBe('')
    expect(await run(cwd, process.execPath, `app.${extension[0]}js`)).toBe('spinning true function function\n')
  }
}

async function expectServeToFindALoop(options) {
  const serve = await startServe(options)
  const script = loopingRun()
  await serve.send(script.end())
  const { findings } = await apiOf(serve).get(`/traces/${script.traceId}/verdict?wait_ms=30000`)
  expect(findings).toContainEqual(expect.objectContaining({ detector: 'loop' }))
  return serve
}

test('the tarball holds the program, the docs and the examples, and no tests', async () => {
  const files = (await run(workshop, 'tar', '-tzf', tarball)).trim().split('\n')
  const wanted = [
    'dist/cli/main.js',
    'dist/sdk/index.d.ts',
    'docs/guardrail.md',
    'examples/langgraph/agent.py',
    'LICENSE',
  ]
  expect(files).toEqual(expect.arrayContaining(wanted.map((file) => `package/${file}`)))
  expect(files.filter((file) => /\.test\.|^package\/(?:test|bench|src)\/|node_modules/.test(file))).toEqual([])
})

test.each(['tarball', 'git URL'])('from a %s, demo, serve and the exports work', patience, async (from) => {
  const installed = await install(from === 'tarball' ? tarball : gitUrl)
  const { cwd, program } = installed
  await expectExportsToWork(installed)
  expect(await run(cwd, program, 'demo', '--data', 'data')).toContain('loop/spinning')
  const count = ['query', 'SELECT count() AS stored FROM embeddings', '--data', 'data', '--format', 'jsonl']
  expect(Number(jsonLines(await run(cwd, program, ...count))[0].stored)).toBeGreaterThan(0)
  const serve = await expectServeToFindALoop({ program })
  expect((await fetch(serve.pageUrl)).status).toBe(200)
})

test('with the overrides in the docs, it installs without the engine, and all else works', patience, async () => {
  const [, documented] = /```json\n(.*?)```/s.exec(readFileSync(packagePath('docs/install.md'), 'utf8'))
  const installed = await install(tarball, JSON.parse(documented))
  const { cwd, program } = installed
  expect(existsSync(join(cwd, 'node_modules/@chdb'))).toBe(false)
  await run(cwd, 'npm', 'ci', '--dry-run', '--ignore-scripts')
  await expectExportsToWork(installed)
  const file = packagePath('test/fixtures/cases/traces/spinning-call.json')
  expect(await run(cwd, program, 'analyze', file)).toContain('loop/spinning')

  const refusal = await spanwatch(['demo'], { program, cwd })
  expect(refusal).toMatchObject({ code: 2, stderr: expect.stringContaining('use --clickhouse URL') })
  const database = await testDatabase()
  onTestFinished(() => database.close())
  await expectServeToFindALoop({ program, storage: ['--clickhouse', database.url] })
})
