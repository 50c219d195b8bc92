import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { packagePath } from '../../../src/support/paths.ts'
import { NODE_FLAGS, PROGRAM } from './spanwatch.ts'

export interface Usage {
  readonly seconds: number
  /** Of all its threads. */
  readonly cpuSeconds: number
  readonly megabytes: number
}

const REPORT_USAGE = packagePath('bench/suite/sides/report-usage.mjs')

/** Runs a command to its end, and throws its output away. */
export async function runProgram(args: readonly string[], program = PROGRAM): Promise<Usage> {
  const start = performance.now()
  const child = spawn(process.execPath, [...NODE_FLAGS, '--import', REPORT_USAGE, program, ...args], {
    stdio: ['ignore', 'ignore', 'pipe'],
  })
  const [log, [code]] = await Promise.all([text(child.stderr), once(child, 'close')])
  if (code !== 0) throw new Error(log)
  const { cpuSeconds, megabytes } = JSON.parse(log.slice(log.lastIndexOf('{')))
  return { seconds: (performance.now() - start) / 1000, cpuSeconds, megabytes }
}
