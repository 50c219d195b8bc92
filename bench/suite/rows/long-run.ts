import { agentRun } from '../../traffic/run.ts'
import { figure, median, repeat, spread, timed } from '../figures.ts'
import { Engine, models, setupWith } from '../sides/in-process.ts'
import { atMost, type Line, type Settings } from '../table.ts'

const SHORT = 1000
const LONG = 10_000
/** No model's window holds 10,000 turns. */
const SHAPE = { resultBytes: 100, window: 4 }

/** As in `serve` when spans come one by one: every check and a report after each. */
async function msPerStep(seed: string, turns: number): Promise<number> {
  const { plan, services, mapper } = setupWith(models)
  const engine = new Engine(plan, services)
  const spans = [...agentRun(`long/${seed}/${turns}`, { ...SHAPE, turns })]
  const { seconds } = await timed(async () => {
    for (const span of spans) {
      engine.add(mapper(span, []))
      for (const run of engine.takeChanged()) {
        run.checkText()
        await run.checkModels()
        run.report()
      }
    }
  })
  return (1000 * seconds) / turns
}

export async function* longRun({ repeats, scale }: Settings): AsyncGenerator<Line> {
  const [shortTurns, longTurns] = [SHORT * scale, LONG * scale]
  await msPerStep('warm-up', shortTurns)
  const short = await repeat(repeats, (round) => msPerStep(String(round), shortTurns))
  // One long run averages over more steps than all the short ones.
  const long = await msPerStep('0', longTurns)
  yield {
    measure: `Time for a step in a run of ${figure(longTurns)}, all detectors`,
    ours: `${figure(long)} ms`,
    beside: `A run of ${figure(shortTurns)}: ${spread(short, ' ms')}`,
    result: atMost(long / median(short), { target: 2, unit: '×' }),
  }
}
