// Runs real frameworks against a stand-in for the model's API, and saves what they export as test fixtures.
// Usage: npm run capture -- [FIXTURE...]. Needs uv (or its path in $UV), and reaches PyPI and npm to install.
import { execFile, execFileSync } from 'node:child_process'
import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { homedir, tmpdir } from 'node:os'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { gzipSync } from 'node:zlib'
import { packagePath } from '../../src/support/paths.ts'
import { ENVIRONMENTS, HEALTHY, LOOPING, PROGRAMS, type Program } from './programs.ts'
import { type Export, startStandIn } from './stand-in/server.ts'

const TOOLS = join(homedir(), '.cache/spanwatch-tools/capture')
const HERE = packagePath('scripts/capture')
const FIXTURES = packagePath('test/fixtures/frameworks')
const UV = process.env.UV ?? 'uv'
const MACHINE_ATTRIBUTE = /("key":"(?:host|os|process)\.[\w.]+","value":\{"stringValue":)"[^"]*"/g
const TIME_LIMIT_MS = 300_000

function install(environment: Program['environment']): string {
  const folder = join(TOOLS, environment)
  const packages = ENVIRONMENTS[environment]
  const stamp = join(folder, 'installed.txt')
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === packages.join('\n')) return folder
  const run = (command: string, ...args: string[]) => execFileSync(command, args, { stdio: 'inherit' })
  mkdirSync(folder, { recursive: true })
  if (!packages.some((name) => name.includes('=='))) {
    run('npm', 'install', '--prefix', folder, '--ignore-scripts', '--loglevel=error', ...packages)
  } else {
    run(UV, 'venv', '--quiet', '--allow-existing', '--python', '3.11', folder)
    run(UV, 'pip', 'install', '--quiet', '--python', folder, ...packages)
  }
  writeFileSync(stamp, packages.join('\n'))
  return folder
}

/** Nothing is inherited, so that no program sees a real key, and every address is the stand-in's. */
function variablesFor(url: string, home: string, isNode: boolean): Record<string, string> {
  const addresses = ['OTEL_EXPORTER_OTLP_ENDPOINT', 'ANTHROPIC_BASE_URL', 'GOOGLE_GEMINI_BASE_URL', 'HTTP_PROXY']
  addresses.push('HTTPS_PROXY', 'TRACELOOP_BASE_URL', 'LANGSMITH_ENDPOINT', 'LANGFUSE_BASE_URL')
  const keys = ['OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'GEMINI_API_KEY', 'LANGFUSE_PUBLIC_KEY', 'LANGFUSE_SECRET_KEY']
  return {
    ...Object.fromEntries(addresses.map((name) => [name, url])),
    ...Object.fromEntries(keys.map((name) => [name, 'stand-in'])),
    HOME: home,
    NO_PROXY: '127.0.0.1',
    OPENAI_BASE_URL: `${url}/v1`,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${url}/v1/traces`,
    OTEL_EXPORTER_OTLP_PROTOCOL: isNode ? 'http/json' : 'http/protobuf',
    OTEL_NODE_RESOURCE_DETECTORS: 'env',
    OTEL_SERVICE_NAME: 'shop',
    PYTHONPYCACHEPREFIX: join(TOOLS, 'bytecode'),
    DO_NOT_TRACK: 'true',
    CREWAI_DISABLE_TELEMETRY: 'true',
    CREWAI_DISABLE_VERSION_CHECK: 'true',
    CREWAI_TRACING_ENABLED: 'false',
    HAYSTACK_TELEMETRY_ENABLED: 'false',
    HF_HUB_OFFLINE: '1',
    LITELLM_LOCAL_MODEL_COST_MAP: 'true',
    MASTRA_TELEMETRY_DISABLED: 'true',
    MLFLOW_DISABLE_TELEMETRY: 'true',
    TRACELOOP_TELEMETRY: 'false',
  }
}

async function capture(name: string, program: Program, hasContent: boolean): Promise<void> {
  const folder = install(program.environment)
  const isNode = program.file.endsWith('.mjs')
  // Node finds packages beside the program.
  const file = join(isNode ? folder : join(HERE, 'agents'), program.file)
  if (isNode)
    for (const name of [program.file, 'shop.mjs']) copyFileSync(join(HERE, 'agents', name), join(folder, name))
  const home = mkdtempSync(join(tmpdir(), 'spanwatch-capture-'))
  const standIn = await startStandIn()
  const env = {
    ...variablesFor(standIn.url, home, isNode),
    ...program.variables,
    ...(hasContent ? {} : program.withoutContent),
    CAPTURE_CONTENT: hasContent ? 'on' : 'off',
    CAPTURE_VARIANT: program.variant ?? '',
  }
  const tasks = hasContent ? (program.tasks ?? [LOOPING, HEALTHY]) : [LOOPING]
  try {
    const command = isNode ? process.execPath : join(folder, 'bin/python')
    const { stderr } = await promisify(execFile)(command, [file, ...tasks], { env, cwd: home, timeout: TIME_LIMIT_MS })
    if (standIn.exports.length === 0) throw new Error(`Nothing was exported.\n${stderr}`)
    const text = withoutMachine(toJsonLines(standIn.exports), home)
    writeFileSync(join(FIXTURES, `${name}.jsonl.gz`), gzipSync(text, { level: 9 }))
  } finally {
    standIn.close()
    rmSync(home, { recursive: true })
  }
}

function toJsonLines(exports: readonly Export[]): string {
  if (exports.every(({ isJson }) => isJson))
    return exports.map(({ body }) => `${JSON.stringify(JSON.parse(body.toString()))}\n`).join('')
  const input = exports.map(({ signal, body }) => `${signal} ${body.toString('base64')}\n`).join('')
  const python = join(install('otel-openai'), 'bin/python')
  return execFileSync(python, [join(HERE, 'to_json.py')], { input, encoding: 'utf8', maxBuffer: Infinity })
}

function withoutMachine(text: string, home: string): string {
  let clean = text.replace(MACHINE_ATTRIBUTE, '$1"removed"')
  for (const path of [TOOLS, HERE, home, homedir()]) clean = clean.replaceAll(path, '/app')
  return clean
}

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PROGRAMS)
mkdirSync(FIXTURES, { recursive: true })
for (const name of names) {
  console.error(name)
  try {
    const program = PROGRAMS[name]
    if (program === undefined) throw new Error(`No such fixture. There are: ${Object.keys(PROGRAMS).join(', ')}`)
    await capture(name, program, true)
    if (program.withoutContent) await capture(`${name}-no-content`, program, false)
  } catch (error) {
    console.error(error instanceof Error ? error.message : error)
    process.exitCode = 1
  }
}
