import { expect, onTestFinished } from 'vitest'
import { analyzeSpans, noModels } from './analyze.ts'
import { CLUSTER, ClickHouseServer } from './clickhouse-server.ts'
import { byId, settled } from './runs.ts'
import { Script } from './script.ts'
import { eventually, startServe } from './serve.ts'

/** Two `serve` processes that start together on two empty shards, each connected to its own. */
export async function startTwoNodes({ forward, pipeline } = {}) {
  const shards = await ClickHouseServer.startTwoShards()
  onTestFinished(() => Promise.all(shards.map((shard) => shard.stop())))
  const storage = { cluster: CLUSTER, cluster_urls: shards.map(({ url }) => url) }
  const nodes = await Promise.all(
    shards.map(({ url }, index) =>
      startServe({
        storage: ['--clickhouse', url],
        config: { storage, forward, models: { enabled: false }, pipeline: { ...pipeline, node: `node-${index}` } },
      }),
    ),
  )

  /** Waits until the cluster holds each span once, and the findings of `analyze` in one row each. */
  async function expectAsAnalyzed(spans) {
    const { findings } = await analyzeSpans(spans, { models: noModels })
    await eventually(async () => {
      const counts = 'SELECT (SELECT count() FROM spanwatch.otel_traces), (SELECT sum(spans) FROM spanwatch.traces)'
      expect(await shards[0].sql(counts)).toBe(`${spans.length}\t${spans.length}`)
      expect(await shards[1].sql('SELECT count() FROM spanwatch.findings')).toBe(String(findings.length))
      expect((await nodes[0].findings()).map(settled).sort(byId)).toEqual(findings.map(settled).sort(byId))
    })
    for (const shard of shards) expect(await shard.sql('SELECT count() FROM spanwatch.sw_spans_local')).not.toBe('0')
    return findings
  }
  return { nodes, expectAsAnalyzed }
}

/** A loop with one round in each trace, so that no trace shows it alone. */
export function loopOverTraces(seed, traces = 6) {
  const script = new Script({ seed, conversation: seed }).user('Where is order 7?')
  for (let trace = 0; trace < traces; trace++) {
    if (trace > 0) script.nextTrace()
    script.call('search_orders', { id: 7 }, 'No results.')
  }
  return script.end()
}
