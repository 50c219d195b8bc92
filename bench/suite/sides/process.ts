import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { until } from '../load.ts'

/** A receiver in a process of its own. */
export interface Side {
  readonly url: string
  readonly process: Watched
  /** Resolves when this many spans in all can be queried and, where the side checks them, have been checked. */
  finished(spans: number): Promise<void>
  stop(): Promise<void>
}

const QUIET_LOOKS = 15
const QUIET_LOOK_MS = 200
const QUIET_CPU_SECONDS = 0.04
const TICKS_PER_SECOND = 100
/** Of utime and stime, after the command's name in /proc/PID/stat. */
const CPU_FIELDS = [11, 12]

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'spanwatch-bench-'))
  process.setMaxListeners(0).once('exit', () => rmSync(folder, { recursive: true, force: true }))
  return folder
}

export async function using<S extends Side, T>(starting: Promise<S>, use: (side: S) => Promise<T>): Promise<T> {
  const side = await starting
  try {
    return await use(side)
  } finally {
    await side.stop()
  }
}

/** A child process, with its use of CPU and memory as Linux counts them. */
export class Watched {
  private log = ''
  private readonly child
  private readonly closed

  constructor(command: string, args: readonly string[], env: Record<string, string> = {}) {
    this.child = spawn(command, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'ignore', 'pipe'] })
    this.child.stderr.setEncoding('utf8').on('data', (text) => (this.log += text))
    this.closed = once(this.child, 'close')
    process.prependOnceListener('exit', () => this.child.kill('SIGKILL'))
  }

  get cpuSeconds(): number {
    const fields = this.status('stat').split(') ')[1].split(' ')
    return CPU_FIELDS.reduce((sum, index) => sum + Number(fields[index]), 0) / TICKS_PER_SECOND
  }

  get peakMegabytes(): number {
    return Number(/VmHWM:\s*(\d+)/.exec(this.status('status'))?.[1]) / 1024
  }

  /** Waits a few seconds at most for its background work, such as merges, which would slow the next side. */
  async quiet(): Promise<void> {
    for (let look = 0, before = 0; look < QUIET_LOOKS && this.cpuSeconds - before > QUIET_CPU_SECONDS; look++) {
      before = this.cpuSeconds
      await sleep(QUIET_LOOK_MS)
    }
  }

  async logged(pattern: RegExp): Promise<string[]> {
    await until(`${pattern} in the log`, async () => {
      if (this.child.exitCode !== null) throw new Error(`${this.child.spawnargs.join(' ')} ended:\n${this.log}`)
      return pattern.test(this.log)
    })
    return pattern.exec(this.log)?.slice(1) ?? []
  }

  async stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
    this.child.kill(signal)
    await this.closed
  }

  private status(file: string): string {
    return readFileSync(`/proc/${this.child.pid}/${file}`, 'utf8')
  }
}
