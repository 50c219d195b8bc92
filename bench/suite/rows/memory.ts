import { agentTraffic } from '../../traffic/index.ts'
import { figure } from '../figures.ts'
import { bytesIn, encodeExports, flood, spansIn } from '../load.ts'
import { using } from '../sides/process.ts'
import { startSpanwatch } from '../sides/spanwatch.ts'
import { atMost, type Line, type Settings } from '../table.ts'

const RUNS = 10_000
const SHAPE = { turns: 4, resultBytes: 500, isOpen: true }

/** With the default settings, so with the models loaded and at work. All of the runs go on at once. */
export async function* memory({ scale }: Settings): AsyncGenerator<Line> {
  const runs = RUNS * scale
  const exports = encodeExports(agentTraffic('open', SHAPE, runs, runs))
  const spans = spansIn(exports)
  yield await using(startSpanwatch(), async (side) => {
    const start = performance.now()
    await flood(side.url, exports)
    await side.finished(spans)
    const rate = (1000 * spans) / (performance.now() - start)
    const resident = await side.gauge('spanwatch_history_traces')
    return {
      measure: `Peak memory with ${figure(runs)} open runs, models on`,
      ours: `${figure(spans)} spans of ${figure(bytesIn(exports) / spans / 1000)} KB at ${figure(rate)} a second; ${figure(resident)} runs stay in memory`,
      result: atMost(side.process.peakMegabytes, { target: 1500, aim: 700, unit: ' MB' }),
    }
  })
}
