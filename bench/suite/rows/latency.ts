import { setTimeout as sleep } from 'node:timers/promises'
import type { Span } from '../../../src/otlp/types.ts'
import { ON_ONE_THREAD } from '../../../src/store/sql.ts'
import { SHAPES, steadyTraffic } from '../../traffic/index.ts'
import { agentRun } from '../../traffic/run.ts'
import { figure, median, percentile } from '../figures.ts'
import { encodeExports, flood, pace, spansIn, until } from '../load.ts'
import { Meter, runRounds } from '../meter.ts'
import { checkAll, mapAll, noModels, setupWith } from '../sides/in-process.ts'
import { using } from '../sides/process.ts'
import { type Spanwatch, startSpanwatch, TEXT_ONLY } from '../sides/spanwatch.ts'
import { atMost, type Line, type Settings } from '../table.ts'
import { RUNS } from './ingest.ts'

const SIZE = '10 KB'
const PROBES = 200
const PROBE_INTERVAL_MS = 470
/** Only while a finding is awaited. Each query costs about 10 ms of CPU time, so asking more often would measure the asking. */
const POLL_MS = 30
const CAPACITY_ROUNDS = 3
/** Until runs end as fast as they begin. */
const RAMP_SPANS = 6000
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
      const sql = `SELECT DISTINCT trace_id FROM spanwatch.findings WHERE detector = 'loop' ${ON_ONE_THREAD}`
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

function take<T>(items: Iterator<T>, count: number): T[] {
  return Array.from({ length: count }, () => items.next().value)
}

/** Floods the side to find what it can take, and then probes it at half of that. */
async function atHalfLoad(side: Spanwatch, loops: readonly Span[][], { repeats, scale }: Settings) {
  const meter = new Meter(side, SIZE, RUNS[SIZE] * scale)
  await runRounds([meter], Math.min(repeats, CAPACITY_ROUNDS))
  const rate = median(meter.rates) / 2
  const traffic = steadyTraffic('latency', SHAPES[SIZE])
  const opening = encodeExports([...take(traffic, RAMP_SPANS * scale), ...loops.flatMap((spans) => spans.slice(0, -1))])
  const load = encodeExports(take(traffic, Math.ceil((rate * loops.length * PROBE_INTERVAL_MS) / 1000)), EXPORT_SPANS)
  await flood(side.url, opening)
  await side.finished(meter.spans + spansIn(opening))
  const [delays] = await Promise.all([probe(side, loops), pace(side.url, load, rate)])
  return { rate, delays }
}

export async function* latency(settings: Settings): AsyncGenerator<Line> {
  const count = Math.ceil(PROBES * settings.scale)
  const loops = await Promise.all(Array.from({ length: count }, (_, index) => loopUntilSeen(`probe/${index}`)))
  for (const [name, config] of Object.entries({ 'models off': TEXT_ONLY, 'models on': {} })) {
    const { rate, delays } = await using(startSpanwatch(config), (side) => atHalfLoad(side, loops, settings))
    yield {
      measure: `From a loop's last span to its finding in SQL, at half load, ${name}`,
      ours: `median ${figure(median(delays))} ms, of ${count} loops among ${figure(rate)} spans of ${SIZE} a second`,
      result: `p99 ${atMost(percentile(delays, 0.99), { target: 250, aim: 100, unit: ' ms' })}`,
    }
  }
}
