// Every later release must pass this against the same dump.
import { mkdirSync, readFileSync, rmSync } from 'node:fs'
import { Session } from 'chdb'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { enginePath } from '../../src/store/directory/layout.ts'
import { openStore, type Store } from '../../src/store/index.ts'
import { SchemaEditor } from '../../src/store/schema/editor.ts'
import { migrate } from '../../src/store/schema/migrate.ts'
import { digest } from '../../src/support/hash.ts'
import { temporaryDirectory } from './samples.ts'
import { batch, DUMP_PATH, embedded, entry, finding, mark, summary, traceId } from './version-1-data.ts'

const data = temporaryDirectory()
let store: Store

beforeAll(async () => {
  mkdirSync(enginePath(data))
  const session = new Session(enginePath(data))
  for (const statement of readFileSync(DUMP_PATH, 'utf8').trimEnd().split('\n')) session.query(statement)
  session.close()
  store = await openStore({ role: 'owner', data })
})
afterAll(async () => {
  await store.close()
  rmSync(data, { recursive: true })
})

it('reads all that a version 1 directory holds', async () => {
  expect(await store.records.readTraces([traceId])).toEqual(batch)
  expect(await store.findings.list()).toMatchObject([finding])
  expect(await store.traces.list()).toMatchObject([summary])
  expect(await store.marks.list()).toMatchObject([mark])
  expect([...(await store.embeddings.vectors('model', [digest(embedded.text)])).values()]).toEqual([embedded.vector])
  expect(await store.outbox.read(entry.queue, 0, 9)).toEqual([entry])
  expect(await store.checkpoints.getNumber('position')).toBe(1)
})

it('shows its rows in every view, and merges them with new ones', async () => {
  for (const [view, table] of [
    ['traces', 'sw_traces'],
    ['findings', 'sw_findings'],
  ]) {
    const unknown = [{ version: null, dimensions: {} }]
    expect(await store.select(`SELECT * FROM ${view}`)).toMatchObject(unknown)
    expect(await store.select(`SELECT count(version) AS known FROM ${view}`)).toEqual([{ known: 0 }])
    await store.database.engine.command(`OPTIMIZE TABLE spanwatch.${table} FINAL`)
    expect(await store.select(`SELECT * FROM ${view}`)).toMatchObject(unknown)
  }
})

it('stores what is sent again only once', async () => {
  await store.records.write(batch)
  await store.findings.write([finding])
  expect(await store.select('SELECT `Events.Name` AS events FROM otel_traces ORDER BY SpanId')).toEqual([
    { events: ['retry', 'spanwatch.finding'] },
    { events: [] },
  ])
  expect(await store.select('SELECT count() AS count FROM otel_logs')).toEqual([{ count: 1 }])
})

it('migrates it to the columns and keys that a new database gets', async () => {
  const { engine } = store.database
  await migrate(engine, new SchemaEditor({ database: 'fresh', onCluster: '' }, [engine]))
  const shapeOf = (database: string) =>
    store.select(
      `SELECT table, name, type, is_in_sorting_key FROM system.columns WHERE database = {database:String} ORDER BY ALL`,
      { database },
    )
  expect(await shapeOf('spanwatch')).toEqual(await shapeOf('fresh'))
})
