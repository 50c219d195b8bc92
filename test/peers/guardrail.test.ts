import { execFile } from 'node:child_process'
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { ENVIRONMENTS } from '../../scripts/capture/programs.ts'
import { packagePath } from '../../src/support/paths.ts'
import { startServe } from '../support/serve.ts'
import { INSTALL_TIMEOUT_MS, nodeWith, pythonWith } from '../support/tools.ts'
import { typeCheck } from '../support/type-check.ts'

const run = promisify(execFile)
const patience = { timeout: INSTALL_TIMEOUT_MS }

/** A loop is three equal calls with equal results, so it is detectable once the third model call's tool returns. */
const DETECTABLE_AT = 3

/** Usually it makes none. A stall of the machine passes for a pause, which puts the finding off. */
function expectAtMostTwoMoreCalls(output) {
  expect([0, 1, 2]).toContain(output.match(/^model call \d+$/gm).length - DETECTABLE_AT)
}

/** A copy of a project, in which these packages and spanwatch can be imported. */
async function projectWith(source, packages) {
  const folder = mkdtempSync(join(await nodeWith(...packages), 'project-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  cpSync(packagePath(source), folder, { recursive: true, filter: (path) => !path.endsWith('node_modules') })
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(packagePath(''), join(folder, 'node_modules/spanwatch'))
  return folder
}

const AI_SDK = Object.entries(JSON.parse(readFileSync(packagePath('examples/vercel-ai/package.json'))).dependencies)
  .filter(([name]) => name !== 'spanwatch')
  .map(([name, version]) => `${name}@${version}`)

function expectOnePayment(output) {
  expect(output.match(/^Paid .*$/gm)).toEqual(['Paid $59 for A-1042.'])
  expect(output).toMatch(/^The model is told: Refused by spanwatch.*already made/m)
}

test('the Vercel AI SDK examples stop a loop within two steps, and pay one refund', patience, async () => {
  const cwd = await projectWith('examples/vercel-ai', AI_SDK)
  const { stdout, stderr } = await run('npm', ['start', '--silent'], { cwd })
  expect(stdout).toContain('The model is scripted')
  expect(stdout).toContain('Stopped support for loop/spinning: Same call and same result 3 times')
  expectAtMostTwoMoreCalls(stdout)
  expect(stderr).toBe('')
  expectOnePayment((await run('npm', ['run', 'refund', '--silent'], { cwd })).stdout)
  expect(await typeCheck(cwd, 'agent.ts', 'refund.ts', '--skipLibCheck', '--allowImportingTsExtensions')).toBe('')
})

test('the LangGraph examples stop a loop within two steps, and pay one refund', patience, async () => {
  const cwd = packagePath('examples/langgraph')
  const python = await pythonWith(...readFileSync(join(cwd, 'requirements.txt'), 'utf8').trim().split('\n'))
  const serve = await startServe({ config: { models: { enabled: false } } })
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: serve.httpUrl, GUARDRAIL_URL: serve.pageUrl }
  const { stdout, stderr } = await run(python, ['agent.py'], { cwd, env })
  expect(stdout).toContain('The model is scripted')
  expect(stdout).toContain('Stopped for loop/spinning: Same call and same result 3 times')
  expectAtMostTwoMoreCalls(stdout)
  expect(stderr).toBe('')
  expectOnePayment((await run(python, ['refund.py'], { cwd, env })).stdout)
})

test.for([
  ['the AI SDK', 'test/peers/ai-sdk', AI_SDK, 2],
  ['LangGraph JS', 'test/peers/langgraph-js', ENVIRONMENTS['langgraph-js'], 3],
])('in %s, a second refund is never paid, and any other is', patience, async ([, source, packages, ways]) => {
  const cwd = await projectWith(source, packages)
  const env = { ...process.env, LANGCHAIN_CALLBACKS_BACKGROUND: 'true' }
  const { stdout, stderr } = await run(process.execPath, ['refunds.mjs'], { cwd, env })
  const lines = [
    'again: paid A, refused 1',
    'batch: paid A, refused 1',
    'different: paid AB, refused 0',
    'retry: paid F, refused 1',
  ]
  expect(stdout.trim().split('\n').sort()).toEqual(lines.flatMap((line) => Array(ways).fill(line)))
  expect(stderr).toBe('')
})

test('of LangGraph JS runs that start together, only those that loop are aborted', patience, async () => {
  const cwd = await projectWith('test/peers/langgraph-js', ENVIRONMENTS['langgraph-js'])
  // LangSmith's guide sets this.
  const env = { ...process.env, LANGCHAIN_CALLBACKS_BACKGROUND: 'true' }
  const { stdout } = await run(process.execPath, ['agents.mjs'], { cwd, env })
  expect(new Set(stdout.trim().split('\n'))).toEqual(new Set(['looping: loop', 'healthy: finished']))
})

test('the processor fits version 1 of the OpenTelemetry SDK, from CommonJS', patience, async () => {
  const cwd = await projectWith('test/peers/otel-1', [
    '@opentelemetry/sdk-trace-base@1.30.1',
    '@opentelemetry/api@1.9.1',
  ])
  expect(await typeCheck(cwd, 'agent.cts', '--skipLibCheck', '--noEmit', 'false')).toBe('')
  const { stdout } = await run(process.execPath, ['agent.cjs'], { cwd })
  expect(stdout).toBe(`support loop/spinning after ${DETECTABLE_AT} calls\n`)
})
