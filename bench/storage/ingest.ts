import { encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import type { Span } from '../../src/otlp/types.ts'
import type { Store } from '../../src/store/index.ts'
import { valueText } from '../../src/store/rows/values.ts'
import { agentTraffic, inExports } from '../traffic/index.ts'
import type { RunShape } from '../traffic/run.ts'
import { mergesDone } from './lookups.ts'

export interface IngestResult {
  readonly spans: number
  readonly otlpBytes: number
  readonly diskBytes: number
  /** Of the whole process, merges included. */
  readonly cpuMs: number
  readonly plainCpuMs: number
  readonly plainDiskBytes: number
}

/** The main columns and the sort key of the Collector exporter's table, with none of its indexes. */
const PLAIN_TABLE = `(Timestamp UInt64, TraceId String, SpanId String, ParentSpanId String, SpanName LowCardinality(String),
  ResourceAttributes Map(LowCardinality(String), String) CODEC(ZSTD(1)),
  SpanAttributes Map(LowCardinality(String), String) CODEC(ZSTD(1)), Duration UInt64)
  ENGINE = MergeTree ORDER BY (SpanName, Timestamp)`

function plainRow(span: Span): string {
  const texts = (attributes: Span['attributes']) =>
    Object.fromEntries(Array.from(attributes, ([key, value]) => [key, valueText(value)]))
  return JSON.stringify({
    Timestamp: String(span.startNs),
    TraceId: span.traceId,
    SpanId: span.spanId,
    ParentSpanId: span.parentSpanId,
    SpanName: span.name,
    ResourceAttributes: texts(span.resource.attributes),
    SpanAttributes: texts(span.attributes),
    Duration: String(span.endNs - span.startNs),
  })
}

/** Writes the same exports, one at a time, to an empty store and to a plain table beside it. */
export async function measureIngest(store: Store, shape: RunShape, runs: number): Promise<IngestResult> {
  const exports = [...inExports(agentTraffic('storage', shape, runs))]
  const otlpBytes = exports.reduce((sum, spans) => sum + encodeTraces(spans).length, 0)

  async function measure(table: string, write: (spans: Span[]) => Promise<void>): Promise<[number, number]> {
    const before = process.cpuUsage()
    for (const spans of exports) await write(spans)
    await mergesDone(store)
    const { user, system } = process.cpuUsage(before)
    const sql = `SELECT sum(bytes_on_disk) AS bytes FROM system.parts WHERE active AND table = '${table}'`
    const [parts] = await store.select<{ bytes: number }>(sql)
    return [(user + system) / 1000, parts?.bytes ?? Number.NaN]
  }

  const { engine, name } = store.database
  await engine.command(`CREATE TABLE ${name}.plain ${PLAIN_TABLE}`)
  const [cpuMs, diskBytes] = await measure('sw_spans', (spans) => store.records.write({ spans, logs: [] }))
  const [plainCpuMs, plainDiskBytes] = await measure('plain', (spans) =>
    engine.insert({ into: `${name}.plain`, format: 'JSONEachRow' }, Buffer.from(spans.map(plainRow).join('\n'))),
  )
  return { spans: exports.flat().length, otlpBytes, diskBytes, cpuMs, plainCpuMs, plainDiskBytes }
}
