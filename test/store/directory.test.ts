import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { afterEach, beforeEach, expect, it } from 'vitest'
import { NoDataError, openStore, type Store, type StoreOptions } from '../../src/store/index.ts'
import { storageSettings } from '../../src/store/settings.ts'
import { RetryableError } from '../../src/support/errors.ts'
import { packagePath } from '../../src/support/paths.ts'
import { plainSpan } from '../support/otlp-arbitraries.ts'
import { collect, temporaryDirectory, traceIdOf } from './samples.ts'

const DAY_MS = 86_400_000
const { traceId } = plainSpan(1)
const batchOf = (number: number) => ({ spans: [plainSpan(number)], logs: [] })

let root: string
const opened: Store[] = []

async function open(options: Partial<StoreOptions> = {}): Promise<Store> {
  const store = await openStore({ role: 'owner', data: root, ...options })
  opened.unshift(store)
  return store
}

beforeEach(() => {
  root = temporaryDirectory()
})
afterEach(async () => {
  for (const store of opened.splice(0)) await store.close()
  rmSync(root, { recursive: true })
})

it('loses nothing to kill -9 after an acknowledgement, and gets past the stale socket and lock', async () => {
  for (const number of ['1', '2']) {
    const program = packagePath('test/store/write-and-die.ts')
    const [, signal] = await once(spawn(process.execPath, ['--import', 'tsx', program, root, number]), 'exit')
    expect(signal).toBe('SIGKILL')
  }
  expect(existsSync(join(root, 'clickhouse', 'serve.sock'))).toBe(true)
  const store = await open({ role: 'guest' })
  expect((await store.records.readTraces([traceId])).spans).toEqual([plainSpan(1), plainSpan(2)])
})

it('makes the directory and the socket owner-only, and refuses a second owner', async () => {
  const data = join(root, 'data')
  mkdirSync(data, { mode: 0o755 })
  await open({ data })
  const modeOf = (...path: string[]) => statSync(join(data, ...path)).mode & 0o777
  expect([modeOf(), modeOf('clickhouse'), modeOf('clickhouse', 'serve.sock')]).toEqual([0o700, 0o700, 0o600])
  await expect(open({ data })).rejects.toThrow(/is locked by another process.*--data/)
})

it('works in a path that is too long for a socket, and full of odd characters', async () => {
  const data = join(root, `it's {a,b} *?\\ é ${'long'.repeat(30)}`)
  await (await open({ data })).records.write(batchOf(1))
  const guest = await open({ data, role: 'guest' })
  expect(guest.database.engine.constructor.name).toBe('SocketEngine')
  expect((await collect(guest.query('SELECT count() FROM otel_traces')))[0]?.rows).toEqual([[1]])
})

it('says that there is no data, and creates nothing', async () => {
  await expect(open({ role: 'guest' })).rejects.toThrow(NoDataError)
  await expect(open({ role: 'guest', data: join(root, 'absent') })).rejects.toThrow(/no spanwatch data in/)
  expect(readdirSync(root)).toEqual([])
  writeFileSync(join(root, 'file'), '')
  await expect(open({ data: join(root, 'file') })).rejects.toThrow(/cannot be used/)
})

it('refuses a database that would be gone after a restart', async () => {
  await expect(open({ storage: storageSettings.parse({ database: 'default' }) })).rejects.toThrow(/does not keep/)
})

it('refuses writes as retryable while the disk is full, and recovers without a restart', async () => {
  const store = await open()
  const requireFreeBytes = (bytes: string) =>
    store.database.engine.command(
      `ALTER TABLE spanwatch.sw_spans MODIFY SETTING min_free_disk_bytes_to_perform_insert = ${bytes}`,
    )
  await requireFreeBytes('1000000000000000000')
  await expect(store.records.write(batchOf(1))).rejects.toThrow(RetryableError)
  await requireFreeBytes('0')
  await store.records.write(batchOf(2))
  expect((await store.records.readTraces([traceId])).spans).toEqual([plainSpan(2)])
})

it('commits concurrent writes as a group', async () => {
  const store = await open()
  await Promise.all(Array.from({ length: 50 }, (_, number) => store.records.write(batchOf(number))))
  expect(await store.select("SELECT rows FROM system.parts WHERE table = 'sw_spans'")).toEqual([{ rows: 50 }])
})

it('keeps storing during a query that never ends, and cancels it on closing', async () => {
  const store = await open()
  const endless = collect(store.query('SELECT (SELECT sum(sleep(0.01)) FROM system.numbers)')).catch((error) => error)
  while ((await store.select("SELECT 1 FROM system.processes WHERE query LIKE 'SELECT (%'")).length === 0)
    await setTimeout(10)
  await store.records.write(batchOf(1))
  await store.close()
  expect(await endless).toBeInstanceOf(RetryableError)
})

it.each(['data', '.'])('is ignored by git, at "%s" in a repository', async (folder) => {
  const git = (...args: string[]) => execFileSync('git', ['-C', root, ...args], { encoding: 'utf8' })
  git('init', '--quiet')
  writeFileSync(join(root, 'agent.py'), '')
  await (await open({ data: join(root, folder) })).records.write({ spans: [plainSpan(1)], logs: [] })
  git('add', '.')
  expect(git('ls-files')).toBe('agent.py\n')
})

it('bounds the memory of a query: it groups through files, and stops what cannot', async () => {
  const store = await open()
  const rows = async (sql: string) => (await collect(store.query(sql))).flatMap((slice) => slice.rows)
  const wide = 'SELECT repeat(toString(number), 100) AS text FROM numbers(1000000) GROUP BY text'
  expect(await rows(`SELECT count() FROM (${wide})`)).toEqual([[1_000_000]])
  await expect(rows('SELECT length(groupArray(number)) FROM numbers(300000000)')).rejects.toThrow(/needs more memory/)
})

it('applies retention, and fsync by default, and takes them off only when told to', async () => {
  const definition = async (store: Store) =>
    JSON.stringify(await store.select("SELECT engine_full FROM system.tables WHERE name = 'sw_spans'"))
  const unflushed = { storage: storageSettings.parse({ fsync: false }) }
  const plain = await open(unflushed)
  const old = traceIdOf('old')
  await plain.records.write({ spans: [plainSpan(1, { traceId: old })], logs: [] }, Date.now() - 9 * DAY_MS)
  // A span's own clock has no say.
  await plain.records.write({ spans: [plainSpan(1, { startNs: 1n })], logs: [] })
  expect(await definition(plain)).not.toMatch(/ TTL |fsync_after_insert/)
  expect(await definition(plain)).toContain('max_parts_to_merge_at_once = 8')
  await plain.close()

  const strict = await open({ storage: storageSettings.parse({ retention_days: 7 }) })
  expect(await definition(strict)).toContain('fsync_after_insert = 1')
  await expect
    .poll(async () => [...(await strict.records.idsOf([old, traceId])).keys()], { timeout: 60_000 })
    .toEqual([traceId])
  await strict.close()

  const unset = await open()
  expect(await definition(unset)).toContain('toIntervalDay(7)')
  await unset.close()

  const off = await open({ storage: storageSettings.parse({ retention_days: 0, fsync: false }) })
  expect(await definition(off)).not.toMatch(/ TTL |fsync_after_insert = 1/)
})
