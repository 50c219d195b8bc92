import type { Models } from '../../../src/models/types.ts'
import { agentTraffic, SHAPES } from '../../traffic/index.ts'
import { figure, median, medianRatio, repeat, spread, timed } from '../figures.ts'
import { until } from '../load.ts'
import { Meter, runRounds } from '../meter.ts'
import { checkAll, mapAll, models, setupWith } from '../sides/in-process.ts'
import { plainEmbedder } from '../sides/plain-onnx.ts'
import { using } from '../sides/process.ts'
import { startSpanwatch } from '../sides/spanwatch.ts'
import { atLeast, type Line, type Settings } from '../table.ts'

const SHAPE = SHAPES['10 KB']
const RUNS = 15
const SERVED_RUNS = { '1 KB': 120, '10 KB': 20 }
const POLL_MS = 200

export async function* besideOnnx({ repeats, scale }: Settings): AsyncGenerator<Line> {
  const count = Math.ceil(RUNS * scale)
  const steps = count * (SHAPE.turns + 1)
  const embedPlainly = await plainEmbedder()
  async function round(seed: string) {
    const texts = new Set<string>()
    const recording: Models = {
      ...models,
      embed(asked) {
        for (const text of asked) texts.add(text)
        return models.embed(asked)
      },
    }
    const setup = setupWith(recording)
    const batch = { spans: [...agentTraffic(`models/${seed}`, SHAPE, count)], logs: [] }
    const ours = await timed(async () => checkAll(await mapAll([batch], setup), setup))
    return { ours, plain: await timed(() => embedPlainly([...texts])), texts: texts.size }
  }
  await round('warm-up')
  const rounds = await repeat(repeats, (index) => round(String(index)))
  const [ours, plain] = (['ours', 'plain'] as const).map((side) => {
    const rates = rounds.map((each) => steps / each[side].seconds)
    const cpuMs = median(rounds.map((each) => (1000 * each[side].cpuSeconds) / steps))
    return { rates, text: `${spread(rates)}; ${figure(cpuMs)} ms CPU a step` }
  })
  const textsPerStep = figure(median(rounds.map(({ texts }) => texts / steps)))
  yield {
    measure: 'Steps a second, all detectors and models, 10 KB',
    ours: ours.text,
    beside: `Plain 32-bit batches of the same texts (${textsPerStep} a step): ${plain.text}`,
    result: atLeast(100 * medianRatio(ours.rates, plain.rates), { target: 80, aim: 100, unit: '%' }),
  }
}

/** The most that `serve` can take with every check done. Above it, the model checks fall behind. */
export async function* modelLag({ repeats, scale }: Settings): AsyncGenerator<Line> {
  for (const [size, runs] of Object.entries(SERVED_RUNS)) {
    const text = await using(startSpanwatch(), async (side) => {
      const isCaughtUp = async () => (await side.store.traces.pending({}, 1)).length === 0
      const finished = (spans: number) => side.finished(spans).then(() => until('the models', isCaughtUp, POLL_MS))
      const meter = new Meter({ ...side, finished }, size, runs * scale)
      await runRounds([meter], repeats)
      return meter.text
    })
    yield { measure: `Spans a second at which model checks start to lag, ${size}`, ours: text }
  }
}
