import { rmSync } from 'node:fs'
import { afterAll, beforeAll, describe } from 'vitest'
import { openStore, type Store, type StoreOptions } from '../../src/store/index.ts'
import { storageSettings } from '../../src/store/settings.ts'
import { CLUSTER, ClickHouseServer, testDatabase } from '../support/clickhouse-server.ts'
import { temporaryDirectory } from './samples.ts'
import { eraseTests } from './suite-erase.ts'
import { queryTests } from './suite-query.ts'
import { recordTests } from './suite-records.ts'
import { resultTests } from './suite-results.ts'

interface Place {
  readonly options: Partial<StoreOptions>
  /** Where its files are, if they are on this machine. */
  readonly directories: readonly string[]
  close(): Promise<unknown>
}

const PLACES: Record<string, () => Promise<Place>> = {
  async 'the embedded engine'() {
    const data = temporaryDirectory()
    return { options: { data }, directories: [data], close: async () => rmSync(data, { recursive: true }) }
  },
  async "another store's socket"() {
    const data = temporaryDirectory()
    const owner = await openStore({ role: 'owner', data })
    return {
      options: { data, role: 'guest' },
      directories: [data],
      close: () => owner.close().then(() => rmSync(data, { recursive: true })),
    }
  },
  async 'a server'() {
    const { url, directory, close } = await testDatabase()
    return { options: { clickhouse: url }, directories: directory ? [directory] : [], close }
  },
  async 'two shards'() {
    const servers = await ClickHouseServer.startTwoShards()
    const storage = storageSettings.parse({ cluster: CLUSTER, cluster_urls: servers.map(({ url }) => url) })
    return {
      options: { clickhouse: servers[0].url, storage },
      directories: servers.map(({ directory }) => directory),
      close: () => Promise.all(servers.map((s) => s.stop())),
    }
  },
}

describe.each(Object.entries(PLACES))('a store on %s', (_name, prepare) => {
  let place: Place
  let store: Store

  beforeAll(async () => {
    place = await prepare()
    store = await openStore({ role: 'owner', node: 'node-a', ...place.options })
  })
  afterAll(async () => {
    await store?.close()
    await place?.close()
  })

  recordTests(() => store)
  resultTests(() => store)
  queryTests(() => store)
  eraseTests(
    () => store,
    () => place.directories,
  )
})
