import { expect, onTestFinished, test } from 'vitest'
import { StorageProxy } from '../faults/servers.ts'
import { testDatabase } from '../support/clickhouse-server.ts'
import { witness } from '../support/plugins.ts'
import { healthyRun, loopingRun } from '../support/runs.ts'
import { eventually, startServe } from '../support/serve.ts'

/** Two nodes have each judged one loop. The slow one saw only its start, and its finding is still on the way. */
async function withStaleFindingInFlight(pipeline = {}) {
  const database = await testDatabase()
  onTestFinished(() => database.close())
  const proxy = await new StorageProxy(database.url).listen()
  onTestFinished(() => void proxy.close())
  const { path, hasMet } = witness()
  const models = { enabled: false }
  const [slow, quick] = await Promise.all([
    startServe({
      storage: ['--clickhouse', `${proxy.url}/${database.database}`],
      config: { models, plugins: [path], pipeline: { ...pipeline, node: 'slow', workers: 1 } },
    }),
    startServe({ storage: ['--clickhouse', database.url], config: { models, pipeline: { node: 'quick' } } }),
  ])
  const { spans } = loopingRun(8)
  const endHold = proxy.hold('sw_findings')
  await slow.send(spans.slice(0, 6))
  await eventually(() => expect(proxy.timesHeld).toBe(1))
  await quick.send(spans.slice(6))
  await eventually(async () => expect(await quick.findings()).toMatchObject([{ revision: 1, count: 8 }]))
  const expectMended = async () => expect(await quick.findings()).toMatchObject([{ revision: 2, count: 8 }])
  return { slow, spans, hasMet, endHold, expectMended }
}

test("a node that reads another's finding while its own is on the way writes the right one last", async () => {
  const { slow, spans, hasMet, endHold, expectMended } = await withStaleFindingInFlight()
  await slow.send(spans.slice(0, 1))
  await eventually(() => expect(hasMet(spans.at(-1))).toBe(true))
  endHold()
  await eventually(expectMended)
})

test('a node looks once more at a run that it has judged before it lets it go', async () => {
  const { slow, endHold, expectMended } = await withStaleFindingInFlight({ idle_seconds: 0.001 })
  endHold()
  let others = 0
  await eventually(async () => {
    await slow.send(healthyRun({ seed: `other ${others++}` }).end())
    await expectMended()
  })
})
