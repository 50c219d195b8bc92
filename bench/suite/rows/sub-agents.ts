import type { Span } from '../../../src/otlp/types.ts'
import { Script } from '../../../test/support/script.ts'
import { Writer } from '../../traffic/writer.ts'
import { figure, medianRatio, repeat, spread, timed } from '../figures.ts'
import { checkAll, mapAll, noModels, setupWith } from '../sides/in-process.ts'
import { atMost, type Line, type Settings } from '../table.ts'

const FEW = 200
const GROWTH = 10
/** Of work that grows in step with the run. Collecting a larger heap takes the rest. */
const LINEAR = 1.3 * GROWTH

/** One run, in which each sub-agent retrieves a document and answers with other figures than it gives. */
function agentsInTurn(seed: string, count: number): Span[] {
  const writer = new Writer(seed)
  const script = new Script({ seed }).user('Report on every branch.')
  for (let branch = 0; branch < count; branch++) {
    const report = (): string =>
      `Branch ${branch} sold ${1000 + writer.below(90_000)} units for $${(writer.below(1e7) / 100).toFixed(2)} last month.`
    const question = `What did branch ${branch} sell?`
    script.agent('analyst', (own: Script) => own.user(question).retrieve(question, [report()]).say(report()))
  }
  return script.end()
}

export async function* subAgents({ repeats, scale }: Settings): AsyncGenerator<Line> {
  async function check(seed: string, count: number): Promise<number> {
    const setup = setupWith(noModels, ['grounding'])
    const runs = await mapAll([{ spans: agentsInTurn(seed, count), logs: [] }], setup)
    return (await timed(() => checkAll(runs, setup))).seconds
  }
  const [few, many] = [FEW * scale, GROWTH * FEW * scale]
  await check('warm-up', many)
  const rounds = await repeat(repeats, async (round) => [
    await check(`few/${round}`, few),
    await check(`many/${round}`, many),
  ])
  const [short, long] = [0, 1].map((side) => rounds.map((round) => round[side]))
  yield {
    measure: `\`grounding\` on ${figure(many)} sub-agents whose figures no source has`,
    ours: spread(long, ' s'),
    beside: `On ${figure(few)}: ${spread(short, ' s')}`,
    result: atMost(medianRatio(long, short), { target: LINEAR, unit: '×' }),
  }
}
