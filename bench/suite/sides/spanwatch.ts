import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { openStore, type Store } from '../../../src/store/index.ts'
import { ON_ONE_THREAD } from '../../../src/store/sql.ts'
import { packagePath } from '../../../src/support/paths.ts'
import { until } from '../load.ts'
import { type Side, scratchFolder, Watched } from './process.ts'

export const PROGRAM = packagePath('dist/cli/main.js')
export const TEXT_ONLY = { models: { enabled: false } }
/** Each query takes some time from the process under test. */
const POLL_MS = 100
const ANY_PORTS = ['--grpc', '127.0.0.1:0', '--http', '127.0.0.1:0', '--ui', '127.0.0.1:0']
/** With BENCH_PROFILES=FOLDER, each process under test leaves a CPU profile there. */
export const NODE_FLAGS = process.env.BENCH_PROFILES
  ? ['--cpu-prof', `--cpu-prof-dir=${process.env.BENCH_PROFILES}`]
  : []

export interface Spanwatch extends Side {
  readonly store: Store
  /** The one value that the query gives. */
  valueOf(sql: string): Promise<number>
  gauge(name: string): Promise<number>
  /** Whether the text checks of all that was sent of a trace are done. It waits a while for them. */
  isChecked(traceId: string): Promise<boolean>
}

export function configFile(settings: object): string {
  const path = join(scratchFolder(), 'spanwatch.yaml')
  writeFileSync(path, JSON.stringify(settings))
  return path
}

export async function startSpanwatch(settings: object = {}): Promise<Spanwatch> {
  const data = scratchFolder()
  const args = [PROGRAM, 'serve', ...ANY_PORTS, '--data', data, '--config', configFile(settings)]
  const watched = new Watched(process.execPath, [...NODE_FLAGS, ...args])
  const [http, page] = await watched.logged(/listening.*?[\d.]+:\d+.*?([\d.]+:\d+).*?(http:\/\/[\d.]+:\d+)/)
  const store = await openStore({ role: 'guest', data })
  const value = async (sql: string) => Number(Object.values((await store.database.select<object>(sql))[0])[0])
  return {
    url: `http://${http}`,
    process: watched,
    store,
    valueOf: value,
    // A trace's summary is written after its spans and its findings, and counts the spans that were checked.
    finished: (spans) =>
      until(
        'the text checks',
        async () => (await value(`SELECT sum(spans) FROM spanwatch.traces ${ON_ONE_THREAD}`)) === spans,
        POLL_MS,
      ),
    async gauge(name) {
      const metrics = await (await fetch(`${page}/metrics`)).text()
      return Number(new RegExp(`^${name}\\S* (\\S+)`, 'm').exec(metrics)?.[1])
    },
    async isChecked(traceId) {
      const response = await fetch(`${page}/api/v1/traces/${traceId}/verdict?wait_ms=30000`)
      return ((await response.json()) as { complete: boolean }).complete
    },
    async stop() {
      await store.close()
      await watched.stop()
    },
  }
}

/** The same side, for which a span is finished only when its model checks are done too. */
export function fullyChecking(side: Spanwatch): Spanwatch {
  const isCaughtUp = async () => (await side.store.traces.pending({}, 1)).length === 0
  return { ...side, finished: (spans) => side.finished(spans).then(() => until('the models', isCaughtUp, POLL_MS)) }
}

export async function startFloor(): Promise<Side> {
  const watched = new Watched(process.execPath, [
    ...NODE_FLAGS,
    packagePath('bench/suite/sides/floor.mjs'),
    scratchFolder(),
  ])
  const [port] = await watched.logged(/port (\d+)/)
  // It answers only once the rows are stored.
  return { url: `http://127.0.0.1:${port}`, process: watched, finished: async () => {}, stop: () => watched.stop() }
}
