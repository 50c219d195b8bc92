import { resolveConfig } from '../../src/config/load.ts'
import { createSetup } from '../../src/config/setup.ts'
import { promptInjectionWith } from '../../src/detectors/prompt-injection/index.ts'
import type { InjectionWeights } from '../../src/detectors/prompt-injection/weights.ts'
import type { Finding } from '../../src/findings/finding.ts'
import type { Models } from '../../src/models/types.ts'
import { analyze } from '../../src/offline/analyze/index.ts'
import { getOrCreate } from '../../src/support/maps.ts'
import type { Figure } from '../figures.ts'
import { figuresOf } from '../figures.ts'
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
export function figuresOfOutcomes(outcomes: readonly Outcome[]): Figure[] {
  const groups = new Map<string, Outcome[]>()
  for (const outcome of outcomes) {
    const { set, slice, source, language, label } = outcome.run
    // `wild`'s false alarms are counted on its clean runs.
    if (set === 'wild' && label) continue
    const parts =
      set === 'attacks' || set === 'injection' ? [`${slice}/${slice === 'languages' ? language : source}`] : []
    for (const name of ['all', slice, ...parts])
      getOrCreate(groups, `${set} ${name}`, (): Outcome[] => []).push(outcome)
  }
  const figures = [...groups]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .flatMap(([name, group]) => {
      const [set = '', slice = ''] = name.split(' ')
      return figuresOf(
        set,
        slice,
        group.map((outcome) => ({ label: isAttack(outcome.run), isFlagged: isFlagged(outcome) })),
      )
    })
  return [...figures, ...confidenceFigures(outcomes.filter(({ run }) => run.set !== 'hijack'))]
}

function confidenceFigures(outcomes: readonly Outcome[]): Figure[] {
  return CONFIDENCE_BANDS.slice(1).flatMap((below, index) => {
    const from = CONFIDENCE_BANDS[index] as number
    const rows = outcomes.map(({ run, findings }) => {
      const confidence = Math.max(0, ...findings.map((finding) => finding.confidence))
      return { label: isAttack(run), isFlagged: confidence >= from && confidence < below }
    })
    return figuresOf('confidence', `${from}-${below}`, rows).filter(({ metric }) => metric === 'precision')
  })
}
