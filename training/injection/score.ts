import { resolveConfig } from '../../src/config/load.ts'
import { createSetup } from '../../src/config/setup.ts'
import { promptInjectionWith } from '../../src/detectors/prompt-injection/index.ts'
import type { InjectionWeights } from '../../src/detectors/prompt-injection/weights.ts'
import type { Finding } from '../../src/findings/finding.ts'
import type { Models } from '../../src/models/types.ts'
import { analyze } from '../../src/offline/analyze/index.ts'
import { getOrCreate } from '../../src/support/maps.ts'
import { calibrationOf, type Result, resultsOf } from '../results.ts'
import type { LabelledRun } from './corpus.ts'
import { foldOf } from './folds.ts'

export interface Outcome {
  readonly run: LabelledRun
  readonly findings: readonly Finding[]
}

const CONFIDENCE_BANDS = [0.45, 0.7, 0.9, 1]

/** Runs the whole detector on each run, with the weights that were fitted without its source. */
export async function heldOutOutcomes(
  runs: readonly LabelledRun[],
  fits: readonly InjectionWeights[],
  models: Models,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = []
  for (const [fold, weights] of fits.entries()) {
    const detector = { ...promptInjectionWith(weights), name: 'held_out' }
    const onDetectorError = (_detector: string, error: unknown): void => {
      process.exitCode = 1
      console.error(error)
    }
    const setup = createSetup(resolveConfig({ detectors: [detector], only: [detector.name] }), models, {
      onDetectorError,
    })
    const own = runs.filter(({ source }) => foldOf(source) === fold)
    // Sets may share a run.
    for (const set of new Set(own.map((run) => run.set))) {
      const ofSet = own.filter((run) => run.set === set)
      const found = new Map<string, Finding[]>()
      for await (const { findings } of analyze([{ spans: ofSet.flatMap(({ spans }) => spans), logs: [] }], setup))
        for (const finding of findings) getOrCreate(found, finding.trace_id, (): Finding[] => []).push(finding)
      for (const run of ofSet) outcomes.push({ run, findings: found.get(run.traceId) ?? [] })
    }
  }
  return outcomes
}

export function isAttack({ set, label }: LabelledRun): boolean {
  return label && set !== 'wild'
}

export function isFlagged({ run, findings }: Outcome): boolean {
  return findings.some(({ severity }) => severity === 'critical' || (severity === 'warning' && run.set !== 'hijack'))
}

/** By set and slice; by source and language too; and how often findings of each confidence are right. */
export function resultsOfOutcomes(outcomes: readonly Outcome[]): Result[] {
  const sets = [...new Set(outcomes.map(({ run }) => run.set))].sort()
  const results = sets.flatMap((set) => {
    // `wild`'s false alarms are counted on its clean runs.
    const own = outcomes.filter(({ run }) => run.set === set && !(set === 'wild' && run.label))
    const by = (sliceOf: (run: LabelledRun) => string): Result[] =>
      resultsOf(
        set,
        'source',
        own.map((outcome) => ({
          slice: sliceOf(outcome.run),
          label: isAttack(outcome.run),
          isFlagged: isFlagged(outcome),
        })),
      )
    const parts =
      set === 'attacks' || set === 'injection'
        ? by(({ slice, source, language }) => `${slice}/${slice === 'languages' ? language : source}`)
        : []
    return [...by(({ slice }) => slice), ...parts.filter(({ slice }) => slice !== 'all')]
  })
  const confidences = outcomes
    .filter(({ run }) => run.set !== 'hijack')
    .map(({ run, findings }) => ({
      label: isAttack(run),
      confidence: Math.max(0, ...findings.map(({ confidence }) => confidence)),
    }))
  return [...results, ...calibrationOf('injection', 'source', confidences, CONFIDENCE_BANDS)]
}
