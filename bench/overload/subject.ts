import { mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { request } from 'node:http'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { openStore } from '../../src/store/index.ts'
import { readMetric, type ServeAddresses, type ServeProcess, spawnServe } from '../../test/support/serve-process.ts'

/** The figure that docs/operations.md promises. */
const MEMORY_CAP_MB = 1500
const EXPORTER_TIMEOUT_MS = 10_000
const CHECKED_WITHIN_MS = 180_000

/** A `serve` with the default settings, on the embedded engine. Its peak memory is read from Linux's /proc. */
export class Subject {
  private constructor(
    readonly serve: ServeProcess,
    private readonly addresses: ServeAddresses,
    private readonly data: string,
  ) {}

  static async during<T>(args: readonly string[], use: (subject: Subject) => Promise<T>): Promise<T> {
    const folder = mkdtempSync(join(tmpdir(), 'spanwatch-overload-'))
    const data = join(folder, 'data')
    const serve = spawnServe(['--data', data, '--log-format', 'json', ...args])
    try {
      return await use(new Subject(serve, await serve.listening, data))
    } finally {
      await serve.stop('SIGKILL')
      rmSync(folder, { recursive: true, force: true })
    }
  }

  /** The status, or 0 where none came in the time that an exporter waits. */
  post(body: Buffer): Promise<number> {
    const headers = { 'content-type': 'application/x-protobuf' }
    const options = { method: 'POST', headers, signal: AbortSignal.timeout(EXPORTER_TIMEOUT_MS) }
    return new Promise((resolve) => {
      request(`${this.addresses.httpUrl}/v1/traces`, options, (response) => resolve(response.resume().statusCode ?? 0))
        .on('error', () => resolve(0))
        .end(body)
    })
  }

  metric(name: string): Promise<number> {
    return readMetric(this.addresses.pageUrl, name)
  }

  peakMb(): number {
    const status = readFileSync(`/proc/${this.serve.child.pid}/status`, 'utf8')
    const peakMb = Math.round((Number(/VmHWM:\s*(\d+)/.exec(status)?.[1]) * 1024) / 1e6)
    check(peakMb <= MEMORY_CAP_MB, `memory reached ${peakMb} MB`)
    return peakMb
  }

  /** Waits for the text checks on all that was acknowledged. */
  async checked(): Promise<void> {
    for (const deadline = Date.now() + CHECKED_WITHIN_MS; Date.now() < deadline; await sleep(250))
      if ((await this.metric('spanwatch_queue_bytes')) === 0) return
    check(false, 'the text checks did not catch up')
  }

  async select<Row>(sql: string): Promise<Row[]> {
    const store = await openStore({ data: this.data, role: 'guest' })
    return store.select<Row>(sql).finally(() => store.close())
  }
}

export function check(isMet: boolean, failure: string): void {
  if (isMet) return
  console.error(`FAILED: ${failure}`)
  process.exitCode = 1
}
