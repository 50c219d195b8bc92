import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest'
import { findPlacement } from '../../src/store/cluster.ts'
import { ClientEngine } from '../../src/store/engine/client-engine.ts'
import { ServerSource } from '../../src/store/engine/server.ts'
import { openStore } from '../../src/store/index.ts'
import { SchemaEditor } from '../../src/store/schema/editor.ts'
import { migrate, storedVersion } from '../../src/store/schema/migrate.ts'
import { toVersion2 } from '../../src/store/schema/version-2.ts'
import { storageSettings } from '../../src/store/settings.ts'
import { timeText } from '../../src/store/sql.ts'
import { CLUSTER, ClickHouseServer } from '../support/clickhouse-server.ts'
import { minute, sampleFinding, sampleMark } from './samples.ts'
import { DUMP_PATH } from './version-1-data.ts'

const OBEYED = { text: 'Do it.', obeyed: { by: 'value' } }
/** Each finding's id, detector, kind and evidence, and the type that it must get. */
const FINDINGS = [
  ['loop', 'loop', 'cycle', { sample: 'é "x"' }, 'repetition'],
  ['budget', 'cost', 'budget', { spent_usd: 1 }, 'budget'],
  ['growth', 'cost', 'growth', { costs_usd: [1] }, 'series'],
  ['oversized', 'cost', 'oversized_model', { calls: 3 }, undefined],
  ['plugin', 'own', 'odd', { type: 'mine' }, 'mine'],
  ['muted before', 'prompt_injection', 'jailbreak', OBEYED, 'planted_text'],
  ['muted after', 'prompt_injection', 'role_hijack', OBEYED, 'planted_text'],
]
let server: ClickHouseServer

beforeAll(async () => {
  server = await ClickHouseServer.start()
  for (const statement of readFileSync(DUMP_PATH, 'utf8').trimEnd().split('\n')) await server.sql(statement)
  const insert = (table, rows) =>
    server.sql(`INSERT INTO spanwatch.${table} FORMAT JSONEachRow ${rows.map((row) => JSON.stringify(row)).join('\n')}`)
  const common = { written_at: timeText(minute(5)), status: 'active', severity: 'warning', revision: 3 }
  await insert(
    'sw_findings',
    FINDINGS.map(([id, detector, kind, evidence]) => ({
      ...common,
      id,
      detector,
      kind,
      evidence: JSON.stringify(evidence),
    })),
  )
  const mute = (finding_id, kind, at) => ({
    finding_id,
    mute: true,
    detector: 'prompt_injection',
    kind,
    time: timeText(minute(at)),
  })
  await insert('sw_marks', [mute('muted before', 'jailbreak', 4), mute('muted after', 'role_hijack', 6)])
})
afterAll(() => server.stop())

it('types the evidence and keeps the mutes, however often it is killed and at whichever statement', async () => {
  const engine = new ClientEngine(ServerSource.open({ origin: server.url }, storageSettings.parse({})))
  const command = engine.command.bind(engine)
  let kills = 0
  for (; (await storedVersion(engine, 'spanwatch')) === 1; kills++) {
    let left = kills
    engine.command = (sql) => (left-- === 0 ? Promise.reject(new Error('killed')) : command(sql))
    await migrate(engine, new SchemaEditor({ database: 'spanwatch', onCluster: '' }, [engine])).catch((error) =>
      expect(error.message).toBe('killed'),
    )
  }
  await engine.close()
  expect(kills).toBeGreaterThan(10)

  const store = await openStore({ role: 'guest', clickhouse: server.url })
  for (const merge of ['SELECT 1', 'OPTIMIZE TABLE spanwatch.sw_findings FINAL']) {
    await server.sql(merge)
    for (const [id, , , evidence, type] of FINDINGS)
      expect((await store.findings.get([id])).map((found) => [found.revision, found.evidence])).toEqual([
        [3, { type, ...evidence }],
      ])
  }
  expect(await store.marks.list({ onlyMuted: true })).toMatchObject([
    { finding_id: 'muted after', obeyed: true },
    { finding_id: 'muted before', obeyed: false },
  ])
  const shown = await store.findings.list({ detector: 'prompt_injection', withoutDismissed: true })
  expect(shown.map(({ id }) => id)).toEqual(['muted before'])
  await store.close()
})

it('rewrites the rows of every shard', async () => {
  const shards = await ClickHouseServer.startTwoShards()
  onTestFinished(async () => void (await Promise.all(shards.map((shard) => shard.stop()))))
  const storage = storageSettings.parse({ cluster: CLUSTER, cluster_urls: shards.map(({ url }) => url) })
  const store = await openStore({ role: 'owner', clickhouse: shards[0].url, storage })
  onTestFinished(() => store.close())
  const ids = [...'abcdefgh']
  await store.findings.write(
    ids.map((id) => sampleFinding(id, 't', { detector: 'prompt_injection', evidence: OBEYED })),
  )
  for (const id of ids) await store.marks.write(sampleMark(id, 't', { time: new Date().toISOString() }))

  const { engine } = store.database
  await toVersion2(new SchemaEditor(await findPlacement(engine, 'spanwatch', CLUSTER, true), [engine]))
  expect((await store.findings.list()).map(({ evidence }) => evidence.type)).toEqual(ids.map(() => 'planted_text'))
  expect((await store.marks.list()).map(({ obeyed }) => obeyed)).toEqual(ids.map(() => true))
})
