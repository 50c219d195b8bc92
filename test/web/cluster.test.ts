import { expect, onTestFinished, test } from 'vitest'
import { apiOf, call } from '../support/api.ts'
import { CLUSTER, ClickHouseServer } from '../support/clickhouse-server.ts'
import { range } from '../support/loops.ts'
import { loopingRun } from '../support/runs.ts'
import { eventually, startServe } from '../support/serve.ts'

test('two processes over two shards give one answer, and are not ready while storage is down', async () => {
  const shards = await ClickHouseServer.startTwoShards()
  onTestFinished(async () => void (await Promise.all(shards.map((shard) => shard.stop()))))
  const start = (node) =>
    startServe({
      storage: ['--clickhouse', shards[0].url],
      config: {
        models: { enabled: false },
        storage: { cluster: CLUSTER, cluster_urls: shards.map(({ url }) => url) },
        pipeline: { node },
      },
    })
  const [one, two] = [await start('one'), await start('two')]
  const runs = range(6).map((index) => loopingRun(3, { seed: `run ${index}` }))
  const verdictOn = ({ traceId }) => apiOf(two).get(`/traces/${traceId}/verdict?wait_ms=30000`)
  await one.send(runs.flatMap((run) => run.end()))
  for (const run of runs) expect(await verdictOn(run)).toMatchObject({ verdict: 'warning', complete: true, spans: 7 })

  const { findings, problems } = await apiOf(two).get('/overview')
  expect([findings.wasted_tokens, problems]).toMatchObject([6 * 7400, [{ traces: 6 }]])
  expect((await apiOf(two).get(`/runs/${runs[0].traceId}/steps`)).steps).toHaveLength(3)
  for (const query of ['agent=agent&q=results&content=true', 'detector=loop&limit=2&sort=cost'])
    expect((await apiOf(two).get(`/runs?${query}`)).total, query).toBe(6)
  expect((await apiOf(two).get('/choices')).agents).toEqual(['agent'])
  expect((await apiOf(two).get('/trends')).patterns).toMatchObject([{ kind: 'spinning', trend: null }])
  await apiOf(one).put(`/findings/${problems[0].latest.id}/mark`, { mute: true })
  await eventually(async () => expect(await verdictOn(runs[0])).toMatchObject({ verdict: 'healthy', muted: 1 }))
  expect((await apiOf(two).get('/overview')).problems).toEqual([])

  const statuses = () =>
    Promise.all(
      ['healthz', 'readyz', 'api/v1/overview'].map(async (path) => (await call(`${two.pageUrl}/${path}`)).status),
    )
  // Both, since the test's stand-in for a server can abort when its peer dies in the midst of a query.
  await Promise.all(shards.map((shard) => shard.kill()))
  expect(await statuses()).toEqual([200, 503, 503])
  await Promise.all(shards.map((shard) => shard.resume()))
  await eventually(async () => expect(await statuses()).toEqual([200, 200, 200]))
})
