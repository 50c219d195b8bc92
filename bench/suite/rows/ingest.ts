import { mergesDone } from '../../storage/lookups.ts'
import { agentTraffic, SHAPES } from '../../traffic/index.ts'
import { figure, median, repeat, spread } from '../figures.ts'
import { bytesIn, encodeExports, flood, spansIn } from '../load.ts'
import { PHOENIX_VERSION, startPhoenix } from '../sides/phoenix.ts'
import { type Side, using } from '../sides/process.ts'
import { startFloor, startSpanwatch, TEXT_ONLY } from '../sides/spanwatch.ts'
import { atLeast, type Line, type Settings } from '../table.ts'

export type Size = keyof typeof SHAPES

interface Throughput {
  readonly rates: number[]
  readonly otlpBytes: number
  readonly text: string
}

/** The runs in each round. */
const RUNS: Record<Size, number> = { '1 KB': 2000, '10 KB': 300, '100 KB': 24 }
/** Phoenix gets fewer, so that its rounds last about as long. */
const PHOENIX_RUNS: Record<Size, number> = { '1 KB': 100, '10 KB': 20, '100 KB': 4 }
const WARM_UP_SHARE = 1
const SIZES = Object.keys(SHAPES) as Size[]

/** Spans a second, from the first byte sent until the last span is finished. */
export async function throughput(
  side: Side,
  size: Size,
  runs: number,
  { repeats, scale }: Settings,
): Promise<Throughput> {
  let total = 0
  let otlpBytes = 0
  async function round(seed: string, share: number) {
    const exports = encodeExports(agentTraffic(`${size}/${seed}`, SHAPES[size], Math.ceil(runs * scale * share)))
    const spans = spansIn(exports)
    total += spans
    otlpBytes += bytesIn(exports)
    const [start, cpuBefore] = [performance.now(), side.process.cpuSeconds]
    await flood(side.url, exports)
    await side.finished(total)
    const rate = (1000 * spans) / (performance.now() - start)
    return { rate, cpuMs: (1000 * (side.process.cpuSeconds - cpuBefore)) / spans }
  }
  await round('warm-up', WARM_UP_SHARE)
  const rounds = await repeat(repeats, (index) => round(String(index), 1))
  const rates = rounds.map(({ rate }) => rate)
  const cpuMs = median(rounds.map((each) => each.cpuMs))
  const text = `${spread(rates)}; ${figure(cpuMs)} ms CPU a span; ${figure(side.process.peakMegabytes)} MB`
  return { rates, otlpBytes, text }
}

const measured = new Map<Size, Promise<Throughput & { diskBytes: number }>>()

/** Measured once, for all the rows that need it. */
export function textThroughput(size: Size, settings: Settings): Promise<Throughput & { diskBytes: number }> {
  const result =
    measured.get(size) ??
    using(startSpanwatch(TEXT_ONLY), async (side) => {
      const figures = await throughput(side, size, RUNS[size], settings)
      await mergesDone(side.store)
      return { ...figures, diskBytes: await side.valueOf('SELECT sum(bytes_on_disk) FROM system.parts WHERE active') }
    })
  measured.set(size, result)
  return result
}

const measureOf = (size: Size) => `Spans a second, stored and text-checked, ${size}`

export async function* besidePhoenix(settings: Settings): AsyncGenerator<Line> {
  for (const size of SIZES) {
    const ours = await textThroughput(size, settings)
    const peer = await using(startPhoenix(), (side) => throughput(side, size, PHOENIX_RUNS[size], settings))
    const result = atLeast(median(ours.rates) / median(peer.rates), { target: 10, aim: 20, unit: '×' })
    yield { measure: measureOf(size), ours: ours.text, beside: `Phoenix ${PHOENIX_VERSION}: ${peer.text}`, result }
  }
}

export async function* besideFloor(settings: Settings): AsyncGenerator<Line> {
  for (const size of SIZES) {
    const ours = await textThroughput(size, settings)
    const floor = await using(startFloor(), (side) => throughput(side, size, RUNS[size], settings))
    const result = atLeast((100 * median(ours.rates)) / median(floor.rates), { target: 40, aim: 70, unit: '%' })
    yield { measure: measureOf(size), ours: ours.text, beside: `Decode and insert: ${floor.text}`, result }
  }
}

export async function* disk(settings: Settings): AsyncGenerator<Line> {
  for (const size of SIZES) {
    const { otlpBytes, diskBytes } = await textThroughput(size, settings)
    yield {
      measure: `Bytes on disk, all tables, ${size}`,
      ours: `${figure(diskBytes / 2 ** 20)} MB`,
      beside: `OTLP received: ${figure(otlpBytes / 2 ** 20)} MB`,
      result: atLeast(otlpBytes / diskBytes, { target: 10, aim: 30, unit: '× smaller' }),
    }
  }
}
