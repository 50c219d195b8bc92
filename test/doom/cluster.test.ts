import { expect, onTestFinished, test } from 'vitest'
import { Trajectory } from '../../src/models/trajectory/trajectory.ts'
import { audit } from '../../src/offline/audit/index.ts'
import { withSpill } from '../../src/server/spill.ts'
import { openStore } from '../../src/store/index.ts'
import { storageSettings } from '../../src/store/settings.ts'
import { Background } from '../../src/support/background.ts'
import { silentLogger } from '../../src/support/log.ts'
import { CLUSTER, ClickHouseServer } from '../support/clickhouse-server.ts'
import { bruteForce, matchesOf, modelsOver, walk } from '../support/walks.ts'

test('search and audit hold on two shards', async () => {
  const servers = await ClickHouseServer.startTwoShards()
  onTestFinished(async () => void (await Promise.all(servers.map((server) => server.stop()))))
  const storage = storageSettings.parse({ cluster: CLUSTER, cluster_urls: servers.map(({ url }) => url) })
  const store = await openStore({ role: 'owner', clickhouse: servers[0].url, storage })
  onTestFinished(() => store.close())
  const vectors = walk(1, 120, 384)
  const background = new Background(silentLogger)
  onTestFinished(() => background.stop())
  const models = withSpill(modelsOver(vectors), store.trajectories, { memory_mb: 0, max_error: 0.1 }, background)
  for (const traceId of ['a', 'b', 'c', 'd'])
    expect(await matchesOf(new Trajectory(models, traceId, 0.25), 120, 60)).toEqual(bruteForce(vectors, 0.25))

  const lines = []
  for await (const line of audit(store, models)) lines.push(line)
  expect(lines).toMatchObject([{ traces: 4, steps: 480, misses: 0, gaps: 0 }])
  expect((await audit(store, models, { service: 'none' }).next()).value).toMatchObject({ traces: 0 })
})
