import { execFile } from 'node:child_process'
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { encodeLogs, encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import { PROGRAM, spawnServe } from './serve-process.ts'

export { PROGRAM }

/** Until the test ends. */
export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'spanwatch-test-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** Gives the path of a file with this content, as JSON unless it is text. */
export function temporaryFile(name, content) {
  const path = join(temporaryFolder(), name)
  writeFileSync(path, typeof content === 'string' || Buffer.isBuffer(content) ? content : JSON.stringify(content))
  return path
}

/** Runs the built program to its end. */
export function spanwatch(args, { env, input, cwd, program = PROGRAM } = {}) {
  return new Promise((resolve) => {
    const options = { env: { ...process.env, ...env }, cwd, maxBuffer: 2 ** 30 }
    const child = execFile(process.execPath, [program, ...args], options, (error, stdout, stderr) =>
      resolve({ code: error?.code ?? 0, stdout, stderr }),
    )
    child.stdin.end(input)
  })
}

export const jsonLines = (text) =>
  text
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line))

/** Waits until `check` passes, and gives its result. */
export const eventually = (check) => vi.waitFor(check, { timeout: 90_000, interval: 100 })

async function rowsOf(store, sql) {
  const found = []
  for await (const { columns, rows } of store.query(sql))
    for (const row of rows) found.push(Object.fromEntries(columns.map(({ name }, at) => [name, row[at]])))
  return found
}

/**
 * A real `serve` on free ports, until the test ends.
 * Options: storage (its flags; by default a new directory), args, config (the settings of a config file), env, program.
 */
export async function startServe({
  storage = ['--data', join(temporaryFolder(), 'data')],
  args = [],
  config,
  env,
  program = PROGRAM,
} = {}) {
  const configArgs = config ? ['--config', temporaryFile('spanwatch.yaml', config)] : []
  const { child, output, listening, stop } = spawnServe([...storage, ...configArgs, ...args], env, program)
  onTestFinished(() => stop('SIGKILL'))
  const { grpcUrl, httpUrl, pageUrl } = await listening

  const post = (path, body) =>
    fetch(httpUrl + path, { method: 'POST', headers: { 'content-type': 'application/x-protobuf' }, body })
  const command = async (...words) => {
    const { code, stdout, stderr } = await spanwatch([...words, ...storage, '--format', 'jsonl'])
    if (code !== 0) throw new Error(stderr)
    return jsonLines(stdout)
  }
  // The program takes a second to start, and tests ask again and again. A running `serve` can be asked from here.
  const canAskHere = () => storage.length === 2 && child.exitCode === null && child.signalCode === null
  const withStore = async (use) => {
    const { openStore } = await import('../../src/store/index.ts')
    const store = await openStore({ role: 'guest', [storage[0].slice(2)]: storage[1] })
    return use(store).finally(() => store.close())
  }
  const listFindings = async (store) =>
    (await store.findings.list({ limit: 2 ** 31 })).map((finding) => ({ type: 'finding', ...finding }))
  return {
    child,
    output,
    storage,
    grpcUrl,
    httpUrl,
    pageUrl,
    stop,
    post,
    /** Resolves when they are acknowledged. */
    send: async (spans) => expect((await post('/v1/traces', encodeTraces(spans))).status).toBe(200),
    sendLogs: async (logs) => expect((await post('/v1/logs', encodeLogs(logs))).status).toBe(200),
    query: (sql) => (canAskHere() ? withStore((store) => rowsOf(store, sql)) : command('query', sql)),
    findings: (...flags) =>
      canAskHere() && flags.length === 0 ? withStore(listFindings) : command('findings', ...flags),
    metrics: async () => (await fetch(`${pageUrl}/metrics`)).text(),
  }
}
