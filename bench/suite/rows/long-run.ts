import { agentRun } from '../../traffic/run.ts'
import { figure, repeat, spread, timed } from '../figures.ts'
import { Engine, models, setupWith } from '../sides/in-process.ts'
import { atMost, type Line, type Settings } from '../table.ts'

const SHORT = 1000
const LONG = 10_000
/** No model's window holds 10,000 turns. */
const SHAPE = { resultBytes: 100, window: 4 }

/** A run in progress. As in `serve` when spans come one by one, every check and a report follow each. */
function begin(seed: string, turns: number): (share: number) => Promise<number> {
  const { plan, services, mapper } = setupWith(models)
  const engine = new Engine(plan, services)
  const spans = [...agentRun(`long/${seed}/${turns}`, { ...SHAPE, turns })]
  const total = spans.length
  return async (share) => {
    const { seconds } = await timed(async () => {
      for (const span of spans.splice(0, Math.ceil(share * total))) {
        engine.add(mapper(span, []))
        for (const run of engine.takeChanged()) {
          run.checkText()
          await run.checkModels()
          run.report()
        }
      }
    })
    return (1000 * seconds) / (share * turns)
  }
}

/** Each tenth of the long run takes turns with a whole short one. */
export async function* longRun({ scale }: Settings): AsyncGenerator<Line> {
  const [shortTurns, longTurns] = [SHORT * scale, LONG * scale]
  await begin('warm-up', shortTurns)(1)
  const advance = begin('0', longTurns)
  const rounds = await repeat(LONG / SHORT, async (round) => ({
    short: await begin(String(round), shortTurns)(1),
    long: await advance(SHORT / LONG),
  }))
  const [short, long] = (['short', 'long'] as const).map((side) => rounds.map((round) => round[side]))
  const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length
  yield {
    measure: `Time for a step in a run of ${figure(longTurns)}, all detectors and models`,
    ours: `${figure(mean(long))} ms; in its last tenth ${figure(long[long.length - 1])} ms`,
    beside: `Runs of ${figure(shortTurns)}: ${spread(short, ' ms')}`,
    result: atMost(mean(long) / mean(short), { target: 2, unit: '×' }),
  }
}
