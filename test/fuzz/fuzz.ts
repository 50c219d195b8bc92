import { gzipSync } from 'node:zlib'
import { createMapper, mappingSchema, spansFromLogs } from '../../src/dialects/index.ts'
import { DecodeError, TooLargeError } from '../../src/otlp/decoding.ts'
import { FileError } from '../../src/otlp/files/errors.ts'
import { readBatches } from '../../src/otlp/files/read.ts'
import { readStream } from '../../src/otlp/files/read-stream.ts'
import { encodeLogsJson, encodeTracesJson } from '../../src/otlp/json/encode.ts'
import { decodeLogs, decodeTraces } from '../../src/otlp/protobuf/decode.ts'
import { encodeLogs, encodeSpan, encodeTraces } from '../../src/otlp/protobuf/encode.ts'
import { decodeMetrics, decodeRecords } from '../../src/otlp/receive/decode-request.ts'
import type { Encoding } from '../../src/otlp/signals.ts'
import type { Batch, LogRecord, Span } from '../../src/otlp/types.ts'
import { packagePath } from '../../src/support/paths.ts'
import { mutateAttributes, mutateBytes, mutateJson, mutateValue, randomBytes } from './mutate.ts'
import { Random } from './random.ts'

export interface FuzzReport {
  inputs: number
  /** Inputs that were turned away whole, with the error that a sender or user would see. */
  refused: number
  mapped: number
  slowestCpuMs: number
}

interface Input {
  signal: 'traces' | 'logs' | 'metrics'
  encoding: Encoding
  body: Buffer
}

const LIMITS = { maxDepth: 100, maxAttributes: 1000, maxValues: 100_000 }
const LARGEST_SEED_BYTES = 6000
const SMALL_WHOLE_BYTES = 400
const TAGS = [
  { key: 'gen_ai.operation.name', type: 'string', value: 'chat' },
  { key: 'n', type: 'int64', value: 1 },
]
const JAEGER_SPAN = {
  traceID: 'a1',
  spanID: 'b2',
  references: [{ refType: 'CHILD_OF', traceID: 'a1', spanID: 'b1' }],
  startTime: 1,
  duration: 2,
  tags: TAGS,
  logs: [{ timestamp: 1, fields: TAGS }],
  processID: 'p',
}
const JAEGER = JSON.stringify({
  data: [{ spans: [JAEGER_SPAN], processes: { p: { serviceName: 'shop', tags: TAGS } } }],
})
const POINT = { asInt: '1', timeUnixNano: '2', exemplars: [{ spanId: 'ab'.repeat(8), asDouble: 0.5 }] }
const METRICS = JSON.stringify({
  resourceMetrics: [
    { scopeMetrics: [{ metrics: [{ name: 'up', sum: { dataPoints: [POINT], aggregationTemporality: 1 } }] }] },
  ],
})

/** What real frameworks sent. */
async function loadSeeds(): Promise<Batch> {
  const seeds: Batch = { spans: [], logs: [] }
  for await (const { spans, logs } of readBatches(packagePath('test/fixtures/frameworks'), { onProblem() {} })) {
    seeds.spans.push(...spans.filter((span) => encodeSpan(span).length <= LARGEST_SEED_BYTES))
    seeds.logs.push(...logs)
  }
  return seeds
}

function oddSpan(seeds: Batch, random: Random): Span {
  const span = random.pick(seeds.spans)
  const donor = random.pick(seeds.spans).attributes
  const events = span.events.map((event) => ({
    ...event,
    attributes: mutateAttributes(event.attributes, donor, random),
  }))
  return { ...span, events, attributes: mutateAttributes(span.attributes, donor, random) }
}

function oddLog(seeds: Batch, random: Random): LogRecord {
  const log = random.pick(seeds.logs)
  const attributes = mutateAttributes(log.attributes, random.pick(seeds.logs).attributes, random)
  return { ...log, attributes, body: mutateValue(log.body, random) }
}

function wellFormed(seeds: Batch, random: Random): Input {
  if (random.oneIn(40)) return { signal: 'metrics', encoding: 'json', body: Buffer.from(METRICS) }
  const encoding = random.pick(['protobuf', 'json'] as const)
  if (random.oneIn(5)) {
    const logs = [oddLog(seeds, random)]
    return {
      signal: 'logs',
      encoding,
      body: encoding === 'json' ? Buffer.from(encodeLogsJson(logs)) : encodeLogs(logs),
    }
  }
  const spans = [oddSpan(seeds, random)]
  return {
    signal: 'traces',
    encoding,
    body: encoding === 'json' ? Buffer.from(encodeTracesJson(spans)) : encodeTraces(spans),
  }
}

/** A third keep a sound encoding, so that their odd attributes reach the mapper. */
function damage({ body, encoding }: Input, random: Random): Buffer {
  if (random.oneIn(3)) return body
  if (random.oneIn(30)) return randomBytes(random)
  if (encoding === 'json' && random.oneIn(2)) return Buffer.from(mutateJson(body.toString(), random))
  return mutateBytes(body, random)
}

/** Gives the request that an input's number stands for. */
export async function oddRequests(): Promise<(number: number) => Input> {
  const seeds = await loadSeeds()
  return (number) => {
    const random = new Random(number)
    const input = wellFormed(seeds, random)
    return { ...input, body: damage(input, random) }
  }
}

async function readAsFile(body: Buffer, random: Random): Promise<Batch> {
  let content = random.oneIn(5) ? Buffer.from(mutateJson(JAEGER, random)) : body
  if (random.oneIn(20)) content = mutateBytes(gzipSync(content), random)
  async function* chunks() {
    const middle = random.below(content.length)
    yield* [content.subarray(0, middle), content.subarray(middle)]
  }
  const all: Batch = { spans: [], logs: [] }
  for await (const { spans, logs } of readStream(
    chunks(),
    () => {},
    random.oneIn(20) ? SMALL_WHOLE_BYTES : undefined,
  )) {
    all.spans.push(...spans)
    all.logs.push(...logs)
  }
  return all
}

async function decode(input: Input, random: Random): Promise<Batch> {
  const body = damage(input, random)
  if (random.oneIn(8)) return readAsFile(body, random)
  if (input.signal !== 'metrics') return decodeRecords(input.signal, body, input.encoding, LIMITS)
  decodeMetrics(body, input.encoding, LIMITS)
  return { spans: [], logs: [] }
}

/** Whatever is accepted gets stored and forwarded, so it must survive that. */
function checkRoundTrip({ spans, logs }: Batch): void {
  const [traceBytes, logBytes] = [encodeTraces(spans), encodeLogs(logs)]
  const isKept =
    encodeTraces(decodeTraces(traceBytes).spans).equals(traceBytes) &&
    encodeLogs(decodeLogs(logBytes).logs).equals(logBytes)
  if (!isKept) throw new Error('an accepted record changed in a round trip')
}

const cpuMs = (): number => process.cpuUsage().user / 1000

/** Runs the inputs numbered from `first`. Throws, with the input's number, at the first unexpected error. */
export async function fuzz(
  first: number,
  count: number,
  onProgress?: (report: FuzzReport) => void,
): Promise<FuzzReport> {
  const seeds = await loadSeeds()
  const map = createMapper(mappingSchema.parse({}))
  const report: FuzzReport = { inputs: 0, refused: 0, mapped: 0, slowestCpuMs: 0 }
  for (let number = first; number < first + count; number++) {
    const random = new Random(number)
    const started = cpuMs()
    try {
      const batch = await decode(wellFormed(seeds, random), random)
      checkRoundTrip(batch)
      const hosts = batch.logs.map(() => random.pick(seeds.spans))
      for (const span of [...batch.spans, ...hosts, ...spansFromLogs(batch.logs)]) {
        map(span, batch.logs)
        report.mapped++
      }
    } catch (error) {
      const isRefusal = [DecodeError, TooLargeError, FileError].some((kind) => error instanceof kind)
      if (!isRefusal)
        throw new Error(`Input ${number} failed. Repeat it with: npm run fuzz -- 1 ${number}`, { cause: error })
      report.refused++
    }
    report.inputs++
    report.slowestCpuMs = Math.max(report.slowestCpuMs, Math.round(cpuMs() - started))
    onProgress?.(report)
  }
  return report
}
