import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { type AddressInfo, connect } from 'node:net'
import { pipeline } from 'node:stream'
import { createServer } from 'node:tls'
import { inspect } from 'node:util'
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest'
import { findPlacement } from '../../src/store/cluster.ts'
import { ClientEngine } from '../../src/store/engine/client-engine.ts'
import { ServerSource } from '../../src/store/engine/server.ts'
import { NoDataError, openStore, type Store, type StoreOptions } from '../../src/store/index.ts'
import { outbox } from '../../src/store/schema/bookkeeping.ts'
import { SchemaEditor } from '../../src/store/schema/editor.ts'
import { migrate } from '../../src/store/schema/migrate.ts'
import { MIGRATIONS, type Migration } from '../../src/store/schema/migrations.ts'
import { spans } from '../../src/store/schema/records.ts'
import { marks } from '../../src/store/schema/results.ts'
import { storageSettings } from '../../src/store/settings.ts'
import { RetryableError, UserError } from '../../src/support/errors.ts'
import { CLUSTER, ClickHouseServer, USER } from '../support/clickhouse-server.ts'
import { plainSpan } from '../support/otlp-arbitraries.ts'
import { selfSignedCertificate } from '../support/receivers.ts'
import { collect, sampleFinding, traceIdOf } from './samples.ts'

const batch = { spans: [plainSpan(1)], logs: [] }
let server: ClickHouseServer
let other: ClickHouseServer

beforeAll(async () => {
  ;[server, other] = await ClickHouseServer.startTwoShards()
})
afterAll(() => Promise.all([server.stop(), other.stop()]))

async function open(database: string, settings: object = {}, options: Partial<StoreOptions> = {}): Promise<Store> {
  const storage = storageSettings.parse(settings)
  const store = await openStore({ role: 'owner', clickhouse: `${server.url}/${database}`, storage, ...options })
  onTestFinished(() => store.close())
  return store
}

it('shards by trace id, for several nodes that start together', async () => {
  const settings = { cluster: CLUSTER, cluster_urls: [server.url, other.url], retention_days: 30 }
  const nodes = await Promise.all(
    [server, other, server].map(({ url }, n) =>
      open('', settings, { clickhouse: `${url}/sharded`, node: `node ${n}` }),
    ),
  )
  const traceIds = Array.from({ length: 20 }, (_, n) => traceIdOf(String(n)))
  for (const [n, node] of nodes.entries()) {
    await node.records.write({ spans: traceIds.map((traceId) => plainSpan(n, { traceId })), logs: [] })
    await node.findings.write([sampleFinding('shared', traceIdOf('0'))])
  }
  const local = 'SELECT uniqExact(trace_id) FROM sharded.sw_spans_local'
  const [here, there] = [Number(await server.sql(local)), Number(await other.sql(local))]
  expect([here > 0, there > 0, here + there]).toEqual([true, true, 20])
  expect(await other.sql('SELECT count() FROM sharded.otel_traces')).toBe('60')
  expect(await other.sql('SELECT count() FROM sharded.findings')).toBe('1')
  await expect(open('sharded', { cluster: 'another' })).rejects.toThrow(/was made for the cluster "two_shards"/)
})

it('names the fix for a cluster that is unknown, or has no Keeper', async () => {
  await expect(open('unknown', { cluster: 'nope' })).rejects.toThrow(/no cluster named "nope"/)
  await expect(open('keeperless', { cluster: CLUSTER })).rejects.toThrow(/storage\.cluster_urls/)
})

it("lives beside a Collector's otel_traces", async () => {
  await server.sql('CREATE DATABASE otel')
  await server.sql("CREATE TABLE otel.otel_traces ENGINE = MergeTree ORDER BY TraceId AS SELECT 'theirs' AS TraceId")
  const before = await server.sql('SHOW CREATE otel.otel_traces')
  const store = await open('otel', { retention_days: 1 })
  await store.records.write(batch)
  expect(await server.sql('SHOW CREATE otel.otel_traces')).toBe(before)
  expect(await server.sql('SELECT TraceId FROM otel.otel_traces')).toBe('theirs')
  expect(await server.sql('SELECT SpanName FROM otel.spanwatch_otel_traces')).toBe('step 1')
})

it('runs each later migration once, again after a crash, and then refuses the newer data untouched', async () => {
  const { engine } = (await open('upgraded')).database
  const schema = new SchemaEditor({ database: 'upgraded', onCluster: '' }, [engine])
  let runs = 0
  const addColumn: Migration = async (editor) => {
    await editor.alter(marks, 'ADD COLUMN IF NOT EXISTS author String')
    if (++runs === 1) throw new Error('crash')
  }
  const upgrade = () => migrate(engine, schema, [...MIGRATIONS, addColumn])
  await expect(upgrade()).rejects.toThrow('crash')
  await upgrade()
  await upgrade()
  expect(runs).toBe(2)

  const definitions = () =>
    server.sql("SELECT uuid, create_table_query FROM system.tables WHERE database = 'upgraded' ORDER BY name")
  const before = await definitions()
  for (const role of ['owner', 'guest'] as const) {
    await expect(open('upgraded', { retention_days: 1 }, { role })).rejects.toThrow(/Nothing was changed\. Upgrade/)
  }
  expect(await definitions()).toBe(before)
})

it('creates nothing for a command that only reads', async () => {
  await expect(open('absent', {}, { role: 'guest' })).rejects.toThrow(NoDataError)
  expect(await server.sql('EXISTS DATABASE absent')).toBe('0')
})

it('takes credentials from the URL or the settings, and never shows them', async () => {
  const urlWith = (password: string) => server.url.replace('//', `//${USER.name}:${password}@`)
  const byUrl = await open('', {}, { clickhouse: urlWith(encodeURIComponent(USER.password)) })
  expect(await byUrl.select('SELECT currentUser() AS user')).toEqual([{ user: USER.name }])
  await open('', { user: USER.name, password: USER.password }, { role: 'guest' })

  for (const clickhouse of [urlWith('hunter2'), urlWith('12/hunter2'), `tcp://u:hunter2@${new URL(server.url).host}`]) {
    const error = await open('', {}, { clickhouse }).catch((error: unknown) => error)
    expect(error).toBeInstanceOf(UserError)
    expect(inspect(error)).not.toContain('hunter2')
  }
})

it('connects with mutual TLS, and only to a server that it trusts', async () => {
  const files = selfSignedCertificate()
  const [cert, key] = [readFileSync(files.cert), readFileSync(files.key)]
  const front = createServer({ cert, key, ca: cert, requestCert: true }, (socket) => {
    pipeline(socket, connect(Number(new URL(server.url).port), '127.0.0.1'), socket, () => {})
  })
  await once(front.listen(0, 'localhost'), 'listening')
  onTestFinished(() => void front.close())
  const clickhouse = `https://localhost:${(front.address() as AddressInfo).port}`

  const store = await open('', { tls: { ...files, ca: files.cert } }, { clickhouse })
  await store.records.write(batch)
  expect(await server.sql('SELECT count() FROM spanwatch.otel_traces')).toBe('1')
  await expect(open('', { tls: files }, { clickhouse })).rejects.toThrow(/self-signed/)
})

it("comes back whole from ClickHouse's own backup", async () => {
  await (await open('saved')).records.write(batch)
  const backup = `File('${server.directory}/backup')`
  await server.sql(`BACKUP DATABASE saved TO ${backup}`)
  await server.sql('DROP DATABASE saved SYNC')
  await server.sql(`RESTORE DATABASE saved FROM ${backup}`)
  expect(await (await open('saved')).records.readTraces([plainSpan(1).traceId])).toEqual(batch)
  expect(await server.sql('SELECT count() FROM saved.otel_traces')).toBe('1')
})

it('makes replicated tables where the cluster has replicas', async () => {
  // One server stands for both replicas, with the Keeper that ClickHouse keeps in memory for tests.
  const replica = await ClickHouseServer.start((port) => {
    const replicas = `<replica><host>127.0.0.1</host><port>${port}</port></replica>`.repeat(2)
    return `<zookeeper><implementation>testkeeper</implementation></zookeeper>
      <macros><shard>1</shard><replica>a</replica></macros>
      <remote_servers><pair><shard><internal_replication>true</internal_replication>${replicas}</shard></pair></remote_servers>`
  })
  onTestFinished(() => replica.stop())
  const client = new ClientEngine(ServerSource.open({ origin: replica.url }, storageSettings.parse({})))
  onTestFinished(() => client.close())
  // Such a server cannot write to a replicated table, so this stops at creating them.
  const schema = new SchemaEditor(await findPlacement(client, 'copies', 'pair', true), [client])
  await schema.createDatabase()
  for (const table of [spans, outbox]) await schema.createTable(table)
  const engine = await replica.sql("SELECT engine FROM system.tables WHERE name = 'sw_spans_local'")
  expect(engine).toBe('ReplicatedReplacingMergeTree')
})

it('refuses as retryable during an outage, and recovers without a restart', async () => {
  const store = await open('outage', { user: USER.name, password: USER.password })
  await store.records.write(batch)
  await server.kill()
  const later = { spans: [plainSpan(2)], logs: [] }
  for (const attempt of [
    () => store.records.write(later),
    () => store.ping(),
    () => collect(store.query('SELECT 1')),
    () => open('outage'),
  ]) {
    const error = await attempt().catch((error: unknown) => error)
    expect(error).toBeInstanceOf(RetryableError)
    expect(inspect(error)).not.toContain(USER.password)
  }
  await server.resume()
  await store.records.write(later)
  expect((await store.records.readTraces([plainSpan(1).traceId])).spans).toEqual([plainSpan(1), plainSpan(2)])
})
