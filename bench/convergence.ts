// How often convergence warns on simulated metrics, sound and faulty, with default options.
import fc from 'fast-check'
import { analyzeSpans } from '../test/support/analyze.ts'
import { Script } from '../test/support/script.ts'

const SERIES = 200
const STEPS = 30
const NOISE = [0.002, 0.01, 0.03]
const TURN = STEPS / 2

const learning = (step: number): number => 0.3 + 0.9 * Math.exp(-step / 12)
const SHAPES: Record<string, { metric: string; expected?: string; at(step: number): number }> = {
  'falling loss': { metric: 'loss', at: learning },
  'rising accuracy': { metric: 'accuracy', at: (step) => 0.5 + 0.012 * step },
  'stops falling at step 5': { metric: 'loss', expected: 'plateau', at: (step) => learning(Math.min(step, 5)) },
  'drops by 0.13': {
    metric: 'accuracy',
    expected: 'regression',
    at: (step) => (step < TURN ? 0.7 + step / 100 : 0.71),
  },
  'swings by 0.25': { metric: 'f1', expected: 'thrashing', at: (step) => 0.55 + 0.25 * (step % 2) },
  'grows 15% a step': {
    metric: 'loss',
    expected: 'divergence',
    at: (step) => learning(Math.min(step, TURN)) * 1.15 ** Math.max(0, step - TURN),
  },
}

const RESOLUTION = 1_000_000
const uniforms = fc.sample(fc.noBias(fc.integer({ min: 1, max: RESOLUTION })), { seed: 1, numRuns: 2 * SERIES * STEPS })

/** Box and Muller's transform. */
function normal(index: number): number {
  const [a, b] = [uniforms[2 * index] / RESOLUTION, uniforms[2 * index + 1] / RESOLUTION]
  return Math.sqrt(-2 * Math.log(a)) * Math.cos(2 * Math.PI * b)
}

console.log(
  `Of ${SERIES} series, those with the expected kind (for sound ones, with any warning), at noise ${NOISE.join(', ')}`,
)
for (const [name, { metric, expected, at }] of Object.entries(SHAPES)) {
  const counts = []
  for (const noise of NOISE) {
    let count = 0
    for (let series = 0; series < SERIES; series++) {
      const script = new Script()
      for (let step = 0; step < STEPS; step++) {
        script.span('step', { [`spanwatch.metric.${metric}`]: at(step) + noise * normal(series * STEPS + step) })
      }
      const { alarms } = await analyzeSpans(script.end(), { only: ['convergence'] })
      if (alarms.some(({ kind }) => kind === (expected ?? kind))) count += 1
    }
    counts.push(count)
  }
  console.log(`${name} (${expected ?? 'sound'}): ${counts.join(', ')}`)
}
