import { getOrCreate } from '../../../src/support/maps.ts'
import { mergesDone } from '../../storage/lookups.ts'
import { SHAPES } from '../../traffic/index.ts'
import { figure, medianRatio } from '../figures.ts'
import { Meter, runRounds, type Size } from '../meter.ts'
import { PHOENIX_VERSION, startPhoenix } from '../sides/phoenix.ts'
import type { Side } from '../sides/process.ts'
import { startFloor, startSpanwatch, TEXT_ONLY } from '../sides/spanwatch.ts'
import { atLeast, type Line, type Settings } from '../table.ts'

type Figures = Pick<Meter, 'rates' | 'text' | 'otlpBytes'>

interface Ingest {
  readonly ours: Figures
  /** By the name of its row. */
  readonly peers: Record<string, Figures>
  readonly diskBytes: number
}

/** The runs in each round. */
export const RUNS: Record<Size, number> = { '1 KB': 3000, '10 KB': 300, '100 KB': 24 }
const PEERS = {
  floor: { start: startFloor, runs: RUNS },
  // Phoenix gets fewer, so that its rounds last about as long.
  phoenix: { start: startPhoenix, runs: { '1 KB': 80, '10 KB': 20, '100 KB': 4 } },
}
const SIZES = Object.keys(SHAPES) as Size[]

async function measure(size: Size, { rows, repeats, scale }: Settings): Promise<Ingest> {
  const spanwatch = await startSpanwatch(TEXT_ONLY)
  const sides: Side[] = [spanwatch]
  try {
    const ours = new Meter(spanwatch, size, RUNS[size] * scale)
    const peers = new Map<string, Meter>()
    for (const [name, { start, runs }] of Object.entries(PEERS).filter(([row]) => rows.includes(row))) {
      const side = await start()
      sides.push(side)
      peers.set(name, new Meter(side, size, runs[size] * scale))
    }
    await runRounds([ours, ...peers.values()], repeats)
    await mergesDone(spanwatch.store)
    const figuresOf = ({ rates, text, otlpBytes }: Meter): Figures => ({ rates, text, otlpBytes })
    return {
      ours: figuresOf(ours),
      peers: Object.fromEntries([...peers].map(([name, meter]) => [name, figuresOf(meter)])),
      diskBytes: await spanwatch.valueOf('SELECT sum(bytes_on_disk) FROM system.parts WHERE active'),
    }
  } finally {
    for (const side of sides) await side.stop()
  }
}

const measured = new Map<Size, Promise<Ingest>>()

/** Measured once, for all the rows that need it. */
function ingest(size: Size, settings: Settings): Promise<Ingest> {
  return getOrCreate(measured, size, () => measure(size, settings))
}

const measureOf = (size: Size) => `Spans a second, stored and text-checked, ${size}`

export async function* besidePhoenix(settings: Settings): AsyncGenerator<Line> {
  for (const size of SIZES) {
    const { ours, peers } = await ingest(size, settings)
    const result = atLeast(medianRatio(ours.rates, peers.phoenix.rates), { target: 10, aim: 20, unit: '×' })
    yield {
      measure: measureOf(size),
      ours: ours.text,
      beside: `Phoenix ${PHOENIX_VERSION}: ${peers.phoenix.text}`,
      result,
    }
  }
}

export async function* besideFloor(settings: Settings): AsyncGenerator<Line> {
  for (const size of SIZES) {
    const { ours, peers } = await ingest(size, settings)
    const result = atLeast(100 * medianRatio(ours.rates, peers.floor.rates), { target: 40, aim: 70, unit: '%' })
    yield { measure: measureOf(size), ours: ours.text, beside: `Decode and insert: ${peers.floor.text}`, result }
  }
}

export async function* disk(settings: Settings): AsyncGenerator<Line> {
  for (const size of SIZES) {
    const { ours, diskBytes } = await ingest(size, settings)
    const { otlpBytes } = ours
    yield {
      measure: `Bytes on disk, all tables, ${size}`,
      ours: `${figure(diskBytes / 2 ** 20)} MB`,
      beside: `OTLP received: ${figure(otlpBytes / 2 ** 20)} MB`,
      result: atLeast(otlpBytes / diskBytes, { target: 10, aim: 30, unit: '× smaller' }),
    }
  }
}
