import { mergesDone } from '../../storage/lookups.ts'
import { SHAPES } from '../../traffic/index.ts'
import { figure, medianRatio } from '../figures.ts'
import { Meter, runRounds, type Size } from '../meter.ts'
import { PHOENIX_VERSION, startPhoenix } from '../sides/phoenix.ts'
import { using } from '../sides/process.ts'
import { fullyChecking, type Spanwatch, startFloor, startSpanwatch, TEXT_ONLY } from '../sides/spanwatch.ts'
import { atLeast, type Line, type Settings } from '../table.ts'

/** The runs in each round. */
export const RUNS: Record<Size, number> = { '1 KB': 2000, '10 KB': 300, '100 KB': 24 }
/** Phoenix gets fewer, so that its rounds last about as long. */
const PHOENIX_RUNS = 20
const SIZES = Object.keys(SHAPES) as Size[]
const FLOOR_TARGETS: Record<Size, number> = { '1 KB': 30, '10 KB': 30, '100 KB': 50 }

export async function* besidePhoenix({ repeats, scale }: Settings): AsyncGenerator<Line> {
  const size = '10 KB'
  yield await using(startSpanwatch().then(fullyChecking), (spanwatch) =>
    using(startPhoenix(), async (phoenix) => {
      const [ours, peer] = [
        new Meter(spanwatch, size, RUNS[size] * scale),
        new Meter(phoenix, size, PHOENIX_RUNS * scale),
      ]
      await runRounds([ours, peer], repeats)
      return {
        measure: `Spans a second, stored and fully checked, ${size}`,
        ours: ours.text,
        beside: `Phoenix ${PHOENIX_VERSION}: ${peer.text}`,
        result: atLeast(medianRatio(ours.rates, peer.rates), { target: 10, aim: 20, unit: '×' }),
      }
    }),
  )
}

/** Also gives the room on disk that those spans took. */
export async function* besideFloor({ repeats, scale }: Settings): AsyncGenerator<Line> {
  for (const size of SIZES)
    yield* await using(startSpanwatch(TEXT_ONLY), (spanwatch) =>
      using(startFloor(), async (floor) => {
        const [ours, peer] = [spanwatch, floor].map((side) => new Meter(side, size, RUNS[size] * scale))
        await runRounds([ours, peer], repeats)
        const share = 100 * medianRatio(ours.rates, peer.rates)
        const rate = {
          measure: `Spans a second, stored and text-checked, ${size}`,
          ours: ours.text,
          beside: `Decode and insert: ${peer.text}`,
          result: atLeast(share, { target: FLOOR_TARGETS[size], aim: 70, unit: '%' }),
        }
        return [rate, await diskOf(spanwatch, size, ours.otlpBytes)]
      }),
    )
}

async function diskOf(side: Spanwatch, size: Size, otlpBytes: number): Promise<Line> {
  await mergesDone(side.store)
  const diskBytes = await side.valueOf('SELECT sum(bytes_on_disk) FROM system.parts WHERE active')
  return {
    measure: `Bytes on disk, all tables, ${size}`,
    ours: `${figure(diskBytes / 2 ** 20)} MB`,
    beside: `OTLP received: ${figure(otlpBytes / 2 ** 20)} MB`,
    result: atLeast(otlpBytes / diskBytes, { target: 10, aim: 30, unit: '× smaller' }),
  }
}
