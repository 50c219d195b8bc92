import { readFileSync } from 'node:fs'
import { afterAll, beforeAll, expect, it } from 'vitest'
import { backfill } from '../../src/server/backfill.ts'
import { openStore } from '../../src/store/index.ts'
import { RetryableError } from '../../src/support/errors.ts'
import { silentLogger } from '../../src/support/log.ts'
import { noModels, setupFor } from '../support/analyze.ts'
import { ClickHouseServer } from '../support/clickhouse-server.ts'
import { Script } from '../support/script.ts'
import { eventually, startServe } from '../support/serve.ts'
import { DUMP_PATH } from './version-1-data.ts'

const VIEWS = ['traces', 'all_findings', 'llm_calls', 'tool_calls']
let server: ClickHouseServer

const rowsOf = (select) => server.sql(`${select} ORDER BY ALL FORMAT JSONEachRow`)
const contentOf = (database) =>
  Promise.all(VIEWS.map((view) => rowsOf(`SELECT * FROM ${database}.${view} WHERE service = 'shop-2'`)))
const startOn = (database) =>
  startServe({ storage: ['--clickhouse', `${server.url}/${database}`], config: { models: { enabled: false } } })

/** Makes a database of version 1 with what `today` holds, as far as version 1 has columns for it. */
async function copyToVersion1() {
  const dump = readFileSync(DUMP_PATH, 'utf8').trimEnd().split('\n')
  for (const statement of dump) await server.sql(statement)
  for (const table of ['sw_spans', 'sw_findings', 'sw_traces']) {
    const where = `database = 'spanwatch' AND table = '${table}' AND default_kind = ''`
    const columns = (await server.sql(`SELECT name FROM system.columns WHERE ${where}`)).trim().split('\n').join()
    await server.sql(`INSERT INTO spanwatch.${table} (${columns}) SELECT ${columns} FROM today.${table} FINAL`)
  }
}

beforeAll(async () => {
  server = await ClickHouseServer.start()
})
afterAll(() => server.stop())

it('gives the data of version 1 all that new data has, whichever write a crash prevents', async () => {
  const resource = { 'service.version': '1.4' }
  const options = {
    service: 'shop-2',
    system: 'Be brief.',
    usage: [900, 9],
    resource,
    agentAttributes: { 'user.id': 'ada' },
  }
  const looping = new Script(options).user('Where is order A-1?')
  for (let count = 0; count < 5; count++) looping.call('search', { id: 'A-1' }, 'No results.')
  const chat = new Script({ ...options, seed: 'chat', conversation: 'chat-2', toolSpans: false }).user('Pay.')
  const live = await startOn('today')
  const inChat = { attributes: { 'gen_ai.conversation.id': 'chat-2' } }
  chat.call('pay', {}, 'Error: card declined', inChat).nextTrace().say('It failed.', inChat)
  // Bare model calls: only the second trace shows that the first one's call ran.
  const bare = chat.spans.filter(({ name }) => name.startsWith('chat')).map((span) => ({ ...span, parentSpanId: '' }))
  await live.send([...looping.end(), ...bare])
  await live.stop()
  const wanted = await contentOf('today')
  expect(wanted.map((rows) => rows.trim().split('\n').length)).toEqual([3, 1, 7, 6])

  await copyToVersion1()
  const writtenAt = () => rowsOf('SELECT trace_id, written_at FROM spanwatch.sw_traces FINAL')
  const before = await writtenAt()
  const store = await openStore({ role: 'owner', clickhouse: server.url })
  const { engine } = store.database
  const insert = engine.insert.bind(engine)
  const background = { logger: silentLogger, signal: new AbortController().signal }
  let kills = 0
  for (; (await store.oldTraces.after('', 1)).length > 0; kills++) {
    let left = kills
    engine.insert = (target, rows) =>
      target.into.includes('checkpoints') || left-- > 0
        ? insert(target, rows)
        : Promise.reject(new RetryableError('killed', 'unavailable'))
    await backfill(store, setupFor({ models: noModels }), { background, isInUse: () => false }).catch((error) =>
      expect(error.message).toContain('killed'),
    )
  }
  await store.close()
  expect(kills).toBeGreaterThan(2)
  expect(await contentOf('spanwatch')).toEqual(wanted)
  expect(await writtenAt()).toEqual(before)

  await server.sql('DROP DATABASE spanwatch SYNC')
  await copyToVersion1()
  await startOn('spanwatch')
  await eventually(async () => expect(await contentOf('spanwatch')).toEqual(wanted))
})
