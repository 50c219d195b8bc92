import { type CirclingSignals, windowsAtEnd } from '../../src/detectors/doom-loop/circling.ts'
import { doomLoopOptions } from '../../src/detectors/doom-loop/options.ts'
import { isProse, ProseReader } from '../../src/detectors/doom-loop/prose.ts'
import { probabilityOf, type Weights } from '../../src/detectors/shared/logistic.ts'
import type { Models } from '../../src/models/types.ts'
import { Caches } from '../../src/support/caches.ts'
import type { Passage } from './passages.ts'

type Signal = keyof CirclingSignals

interface Sample {
  readonly source: string
  readonly loops: boolean
  /** Every window that the detector tries, and those to learn from: for a loop, the one nearest to its true extent. */
  readonly windows: readonly CirclingSignals[]
  readonly examples: readonly CirclingSignals[]
}

const SIGNALS: readonly Signal[] = ['likeness', 'weakest', 'lead', 'overlap']
const ROUNDS = 40_000
const RATE = 0.1
const RIDGE = 0.002
const defaults = doomLoopOptions.parse({})

async function sampleOf({ answer, source, kind, onsetStep = 0 }: Passage, models: Models): Promise<Sample> {
  const prose = answer.thoughts.filter(isProse)
  const vectors = await models.embed(prose.map(({ text }) => text))
  const reader = new ProseReader(new Caches())
  const steps = prose.map((thought, index) => {
    const isCopy = prose.findIndex(({ text }) => text === thought.text) < index
    return reader.next(thought, vectors[index] as Float32Array, isCopy)
  })
  const windows = windowsAtEnd(steps, defaults.min_reworded_steps)
  const offBy = ({ steps }: (typeof windows)[number]) => Math.abs((steps[0]?.thought.number ?? 0) - onsetStep)
  const loops = kind !== 'coherent'
  const examples = loops ? windows.toSorted((a, b) => offBy(a) - offBy(b)).slice(0, 1) : windows
  return {
    source,
    loops,
    windows: windows.map(({ signals }) => signals),
    examples: examples.map(({ signals }) => signals),
  }
}

/** Ridge logistic regression by gradient descent, with each passage counting once. */
function fitted(samples: readonly Sample[]): Weights<Signal> {
  const weights = { bias: 0, likeness: 0, weakest: 0, lead: 0, overlap: 0 }
  for (let round = 0; round < ROUNDS; round++) {
    const before = { ...weights }
    for (const { loops, examples } of samples)
      for (const example of examples) {
        const error = (Number(loops) - probabilityOf(example, before)) / examples.length
        weights.bias += RATE * error
        for (const signal of SIGNALS) weights[signal] += RATE * error * example[signal]
      }
    for (const signal of SIGNALS) weights[signal] -= RATE * RIDGE * before[signal]
  }
  return weights
}

/** Prints the weights of the circling test, and how it does on each source when fitted to the other alone. */
export async function printFit(passages: readonly Passage[], models: Models): Promise<void> {
  const chosen = passages.filter(({ source, kind }) => source !== 'real' && ['paraphrastic', 'coherent'].includes(kind))
  const samples = await Promise.all(chosen.map((passage) => sampleOf(passage, models)))
  for (const source of new Set(samples.map((sample) => sample.source))) {
    const weights = fitted(samples.filter((sample) => sample.source !== source))
    const flagged = (loops: boolean): string => {
      const group = samples.filter((sample) => sample.source === source && sample.loops === loops)
      const alarms = group.filter(({ windows }) =>
        windows.some((signals) => probabilityOf(signals, weights) > defaults.circling_confidence),
      )
      return `${alarms.length} of ${group.length}`
    }
    console.log(`Left out ${source}: ${flagged(true)} loops found, ${flagged(false)} false alarms`)
  }
  console.log('Fitted to all:', fitted(samples))
}
