import { setTimeout as sleep } from 'node:timers/promises'
import type { Span } from '../../../src/otlp/types.ts'
import { agentTraffic, SHAPES } from '../../traffic/index.ts'
import { agentRun } from '../../traffic/run.ts'
import { figure, median, percentile } from '../figures.ts'
import { encodeExports, flood, pace, spansIn, until } from '../load.ts'
import { checkAll, mapAll, noModels, setupWith } from '../sides/in-process.ts'
import { using } from '../sides/process.ts'
import { type Spanwatch, startSpanwatch, TEXT_ONLY } from '../sides/spanwatch.ts'
import { atMost, type Line, type Settings } from '../table.ts'
import { textThroughput } from './ingest.ts'

const SIZE = '10 KB'
const PROBES = 200
const PROBE_INTERVAL_MS = 100
const POLL_MS = 20
const WARM_UP_RUNS = 60
/** Many senders at a steady rate make smaller exports than a flood does. */
const EXPORT_SPANS = 100

/** A looping run, up to the span at which its loop can first be seen. */
async function loopUntilSeen(seed: string): Promise<Span[]> {
  const spans = [...agentRun(seed, { turns: 10, resultBytes: 200, loops: true, isOpen: true })]
  const setup = setupWith(noModels, ['loop'])
  const [{ findings }] = await checkAll(await mapAll([{ spans, logs: [] }], setup), setup)
  return spans.slice(0, 1 + spans.findIndex(({ spanId }) => spanId === findings[0].span_id))
}

/** Milliseconds from sending each loop's last span until a query returns its finding. */
async function probe(side: Spanwatch, loops: readonly Span[][]): Promise<number[]> {
  const sentAt = new Map<string, number>()
  const delays: number[] = []
  const watching = until(
    'the findings',
    async () => {
      const sql = "SELECT DISTINCT trace_id FROM spanwatch.findings WHERE detector = 'loop'"
      for (const { trace_id } of sentAt.size > 0 ? await side.store.database.select<{ trace_id: string }>(sql) : []) {
        const start = sentAt.get(trace_id)
        if (start !== undefined) delays.push(performance.now() - start)
        sentAt.delete(trace_id)
      }
      return delays.length === loops.length
    },
    POLL_MS,
  )
  const sent: Promise<void>[] = []
  for (const spans of loops) {
    await sleep(PROBE_INTERVAL_MS)
    sentAt.set(spans[0].traceId, performance.now())
    sent.push(flood(side.url, encodeExports(spans.slice(-1))))
  }
  await Promise.all([watching, ...sent])
  return delays
}

export async function* latency(settings: Settings): AsyncGenerator<Line> {
  const halfLoad = median((await textThroughput(SIZE, settings)).rates) / 2
  const count = Math.ceil(PROBES * settings.scale)
  const loops = await Promise.all(Array.from({ length: count }, (_, index) => loopUntilSeen(`probe/${index}`)))
  const opening = encodeExports([
    ...agentTraffic('warm-up', SHAPES[SIZE], WARM_UP_RUNS),
    ...loops.flatMap((spans) => spans.slice(0, -1)),
  ])
  const runs = Math.ceil((halfLoad * count * PROBE_INTERVAL_MS) / 1000 / (2 * SHAPES[SIZE].turns + 2))
  const load = encodeExports(agentTraffic('latency', SHAPES[SIZE], runs), EXPORT_SPANS)
  for (const [name, config] of Object.entries({ 'models off': TEXT_ONLY, 'models on': {} })) {
    const delays = await using(startSpanwatch(config), async (side) => {
      await flood(side.url, opening)
      await side.finished(spansIn(opening))
      return (await Promise.all([probe(side, loops), pace(side.url, load, halfLoad)]))[0]
    })
    yield {
      measure: `From a loop's last span to its finding in SQL, at ${figure(halfLoad)} spans of ${SIZE} a second, ${name}`,
      ours: `median ${figure(median(delays))} ms, of ${count} loops`,
      result: `p99 ${atMost(percentile(delays, 0.99), { target: 1000, aim: 100, unit: ' ms' })}`,
    }
  }
}
