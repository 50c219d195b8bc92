import { setTimeout as sleep } from 'node:timers/promises'
import { MEGABYTE } from '../../../src/support/bytes.ts'
import { agentRun } from '../../traffic/run.ts'
import { figure, medianRatio, repeat, spread } from '../figures.ts'
import { encodeExports, flood, until } from '../load.ts'
import { using } from '../sides/process.ts'
import { type Spanwatch, startSpanwatch, TEXT_ONLY } from '../sides/spanwatch.ts'
import { atMost, type Line, type Settings } from '../table.ts'

const RESULT_MEGABYTES = 5
const PAUSE_MS = 50

/** Sends one large result, and small runs one after another until its verdict comes. All times are in milliseconds. */
async function besideALargeResult(side: Spanwatch, seed: string, resultBytes: number) {
  const spans = [...agentRun(seed, { turns: 1, resultBytes })]
  const large = encodeExports(spans)
  const start = performance.now()
  let checkMs: number | undefined
  const checked = flood(side.url, large)
    .then(() => until('the large result', () => side.isChecked(spans[0].traceId)))
    .finally(() => {
      checkMs = performance.now() - start
    })
  const waits: number[] = []
  const sendSmall = async (): Promise<void> => {
    while (checkMs === undefined) {
      const small = encodeExports(agentRun(`${seed}/${waits.length}`, { turns: 1, resultBytes: 60 }))
      const sentAt = performance.now()
      await flood(side.url, small)
      waits.push(performance.now() - sentAt)
      await sleep(PAUSE_MS)
    }
  }
  await Promise.all([checked, sendSmall()])
  return { checkMs: checkMs as number, waitMs: Math.max(...waits) }
}

export async function* largeResult({ repeats, scale }: Settings): AsyncGenerator<Line> {
  const megabytes = RESULT_MEGABYTES * scale
  const rounds = await using(startSpanwatch(TEXT_ONLY), async (side) => {
    await besideALargeResult(side, 'warm-up', 2000)
    return repeat(repeats, (round) => besideALargeResult(side, `large/${round}`, megabytes * MEGABYTE))
  })
  const [waits, checks] = [rounds.map(({ waitMs }) => waitMs), rounds.map(({ checkMs }) => checkMs)]
  yield {
    measure: `The longest wait of another sender while a ${figure(megabytes)} MB result is checked`,
    ours: spread(waits, ' ms'),
    beside: `The result, from sending to its verdict: ${spread(checks, ' ms')}`,
    result: atMost(100 * medianRatio(waits, checks), { target: 25, unit: '%' }),
  }
}
