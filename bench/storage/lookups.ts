/** How the time of a look-up grows from 1 to 10 million spans. The rows are made inside ClickHouse, with no content. */
import { setTimeout } from 'node:timers/promises'
import type { Store } from '../../src/store/index.ts'

const SPANS_PER_TRACE = 20
/** One trace in ten has a finding. */
const SPANS_PER_FINDING = 200
const SPANS_PER_INSERT = 250_000
const SPANS_PER_SECOND = 50
const REPEATS = 41
const EPOCH_MS = Date.UTC(2026, 0, 1)

const traceIdSql = (span: string) => `lower(hex(MD5(toString(intDiv(${span}, ${SPANS_PER_TRACE})))))`
const spanIdSql = (span: string) => `lower(hex(reinterpretAsFixedString(cityHash64(${span}))))`
const timeSql = (span: string) =>
  `fromUnixTimestamp64Milli(toInt64(${EPOCH_MS} + ${span} * 1000 / ${SPANS_PER_SECOND}), 'UTC')`

/** Adds the spans numbered from `from` to `to`, with their summaries and findings, and lets the merges finish. */
export async function fill(store: Store, from: number, to: number): Promise<void> {
  const [trace, span, time] = [traceIdSql('n'), spanIdSql('n'), timeSql('n')]
  for (let start = from; start < to; start += SPANS_PER_INSERT) {
    const every = (step: number) =>
      `(SELECT number AS n FROM numbers(${start}, ${Math.min(SPANS_PER_INSERT, to - start)}) WHERE n % ${step} = 0)`
    for (const insert of [
      `sw_spans (written_at, trace_id, span_id, start_time, name) SELECT ${time}, ${trace}, ${span}, ${time}, 'chat' FROM ${every(1)}`,
      `sw_traces (written_at, trace_id, conversation_id, start_time, spans, ended)
       SELECT ${time}, ${trace}, ${trace}, ${time}, ${SPANS_PER_TRACE}, true FROM ${every(SPANS_PER_TRACE)}`,
      `sw_findings (written_at, id, status, time, onset_time, trace_id, onset_trace_id, last_trace_id, span_id, message, evidence)
       SELECT ${time}, ${span}, 'active', ${time}, ${time}, ${trace}, ${trace}, ${trace}, ${span}, repeat(${trace}, 5), '{}'
       FROM ${every(SPANS_PER_FINDING)}`,
    ]) {
      await store.database.engine.command(`INSERT INTO ${store.database.name}.${insert}`)
    }
  }
  await mergesDone(store)
}

export async function mergesDone(store: Store): Promise<void> {
  do await setTimeout(2000)
  while ((await store.select('SELECT 1 FROM system.merges')).length > 0)
}

/** The median milliseconds of each look-up, in a store with this many spans. */
export async function timeLookups(store: Store, spans: number, only?: string[]): Promise<Map<string, number>> {
  const stride = SPANS_PER_FINDING * Math.floor(spans / SPANS_PER_FINDING / REPEATS)
  const sample = `SELECT ${traceIdSql(`number * ${stride}`)} AS id FROM numbers(${REPEATS})`
  const ids = (await store.select<{ id: string }>(sample)).map(({ id }) => id)
  const since = EPOCH_MS + (spans / SPANS_PER_SECOND - 600) * 1000
  const recent = `fromUnixTimestamp64Milli(${since})`
  const unknown = (id: string) => Array.from({ length: 100 }, (_, n) => (n * 41 + 4096).toString(16) + id.slice(4))
  const lookups: Record<string, (id: string) => Promise<unknown>> = {
    'one trace': (id) => store.records.readTraces([id]),
    'ids of 100 new traces': (id) => store.records.idsOf(unknown(id)),
    'findings of one trace': (id) => store.findings.ofTraces([id]),
    'traces of one conversation': (id) => store.conversations.named([id]),
    'newest 50 findings': () => store.findings.list({ limit: 50 }),
    'newest 50 traces': () => store.traces.list({ limit: 50 }),
    'traces received in 10 minutes': () => store.records.receivedTraceIds({ since }).next(),
    'otel_traces WHERE TraceId': (id) => store.select(`SELECT * FROM otel_traces WHERE TraceId = '${id}'`),
    'otel_traces, 10 minutes': () =>
      store.select(`SELECT SpanName, count() FROM otel_traces WHERE Timestamp > ${recent} GROUP BY 1`),
    'findings WHERE trace_id': (id) => store.select(`SELECT * FROM findings WHERE trace_id = '${id}'`),
    'findings, 10 minutes': () => store.select(`SELECT * FROM findings WHERE time > ${recent}`),
    'findings ORDER BY time DESC LIMIT 50': () => store.select('SELECT * FROM findings ORDER BY time DESC LIMIT 50'),
    'traces WHERE trace_id': (id) => store.select(`SELECT * FROM traces WHERE trace_id = '${id}'`),
    'traces, 10 minutes': () => store.select(`SELECT * FROM traces WHERE start_time > ${recent}`),
  }
  const medians = new Map<string, number>()
  for (const [name, lookup] of Object.entries(lookups)) {
    if (only && !only.includes(name)) continue
    const times: number[] = []
    for (const id of ids) {
      const start = performance.now()
      await lookup(id)
      times.push(performance.now() - start)
    }
    medians.set(name, times.sort((a, b) => a - b)[REPEATS >> 1] ?? Number.NaN)
  }
  return medians
}
