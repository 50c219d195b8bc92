import { type ChildProcess, spawn } from 'node:child_process'
import { once } from 'node:events'
import { packagePath } from '../../src/support/paths.ts'

export const PROGRAM = packagePath('dist/cli/main.js')
const ANY_PORTS = ['--grpc', '127.0.0.1:0', '--http', '127.0.0.1:0', '--ui', '127.0.0.1:0']
const LISTENING = /listening.*?([\d.]+:\d+).*?([\d.]+:\d+).*?(https?:\/\/[\d.]+:\d+)/

export interface ServeAddresses {
  readonly grpcUrl: string
  readonly httpUrl: string
  readonly pageUrl: string
}

export interface ServeProcess {
  readonly child: ChildProcess
  readonly output: { stdout: string; stderr: string }
  /** Rejects if it ends first. */
  readonly listening: Promise<ServeAddresses>
  /** Gives the exit code. */
  stop(signal?: NodeJS.Signals): Promise<number | null>
}

/** Starts the built `serve` on free ports. It needs no test runner, so the caller must stop it. */
export function spawnServe(args: readonly string[], env: NodeJS.ProcessEnv = {}, program = PROGRAM): ServeProcess {
  const child = spawn(process.execPath, [program, 'serve', ...ANY_PORTS, ...args], { env: { ...process.env, ...env } })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const)
    child[name].setEncoding('utf8').on('data', (text) => (output[name] += text))
  const exited = once(child, 'close')
  const listening = new Promise<ServeAddresses>((resolve, reject) => {
    child.stderr.on('data', () => {
      const [, grpc, http, pageUrl] = LISTENING.exec(output.stderr) ?? []
      if (pageUrl) resolve({ grpcUrl: `http://${grpc}`, httpUrl: `http://${http}`, pageUrl })
    })
    exited.then(() => reject(new Error(`serve did not start:\n${output.stderr}`)), reject)
  })
  const stop = async (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal)
    return (await exited)[0]
  }
  return { child, output, listening, stop }
}

/** The sum of a metric over its labels. */
export async function readMetric(pageUrl: string, name: string): Promise<number> {
  const lines = (await (await fetch(`${pageUrl}/metrics`)).text()).split('\n')
  const own = lines.filter((line) => line.startsWith(`${name} `) || line.startsWith(`${name}{`))
  return own.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0)
}
