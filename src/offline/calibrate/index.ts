import { Annotations } from '../../annotations/index.ts'
import type { Config } from '../../config/load.ts'
import type { Setup } from '../../config/setup.ts'
import type { Batch } from '../../otlp/types.ts'
import { mapRuns } from '../analyze/index.ts'
import { gatherRuns, type MappedRun } from '../analyze/runs.ts'
import { fitLevels } from './conformal.ts'
import { HarnessTexts } from './harness-texts.ts'
import { type Knob, knobsOf, type Levels, TOP_LEVEL } from './knobs.ts'
import { Scorer } from './scorer.ts'

export interface CalibrationOptions {
  readonly config: Config
  readonly setup: Setup
  /** The share of healthy runs that may raise a warning or worse. */
  readonly rate: number
  /** Runs with one of these traces are not healthy. */
  readonly faultyTraces?: ReadonlySet<string>
  onProgress?(runs: number): void
}

export interface Threshold {
  readonly detector: string
  readonly option: string
  readonly before: number
  readonly value: number
}

export interface Calibration {
  readonly runs: number
  readonly leftOut: number
  /** Of the detectors that had something to check. */
  readonly thresholds: readonly Threshold[]
  /** For `annotations.harness_texts`, besides those that it has. */
  readonly harnessTexts: readonly string[]
  readonly isRateMet: boolean
  /** The bound that does hold. */
  readonly rate: number
  /** The fewest runs that could bear out the rate asked, if the added ones were quiet. */
  readonly runsNeeded: number
  /** The given runs that still raise an alarm. */
  readonly alarms: number
  /** The traces of alarms that no threshold silences, by `detector/kind`. */
  readonly stubborn: ReadonlyMap<string, readonly string[]>
  /** Detectors that ran without a model, or failed, on some runs: with the reason. */
  readonly incomplete: ReadonlyMap<string, string>
}

/** Fits the detectors' thresholds to healthy runs. */
export async function calibrate(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  { config, setup, rate, faultyTraces, onProgress }: CalibrationOptions,
): Promise<Calibration> {
  const knobs = knobsOf(config.plan.detectors, config.detectors)
  const scorer = new Scorer(config, setup.services, knobs)
  const harnessTexts = new HarnessTexts(new Annotations(setup.services))
  const scores: Levels[] = []
  const stubborn = new Map<string, string[]>()
  const incomplete = new Map<string, string>()
  const withData = new Set<string>()
  let [runs, leftOut] = [0, 0]

  async function* healthyRuns(): AsyncGenerator<MappedRun> {
    for await (const run of gatherRuns(batches, setup)) {
      if (run.some(({ traceId }) => faultyTraces?.has(traceId))) leftOut++
      else if (isAgentRun(run)) {
        harnessTexts.add(run)
        yield run
      }
    }
  }

  for await (const score of mapRuns(healthyRuns(), (run) => scorer.score(run))) {
    runs++
    onProgress?.(runs)
    if (score.levels) scores.push(score.levels)
    for (const { detector, kind, trace_id } of score.stubborn) {
      const traceIds = stubborn.get(`${detector}/${kind}`) ?? []
      stubborn.set(`${detector}/${kind}`, traceIds)
      if (traceIds.at(-1) !== trace_id) traceIds.push(trace_id)
    }
    for (const { checks, check_notes } of score.traces)
      for (const [detector, status] of Object.entries(checks)) {
        if (status === 'checked' || status === 'partial') withData.add(detector)
        if (status === 'no_model' || status === 'error') incomplete.set(detector, check_notes[detector] ?? status)
      }
  }

  const unsilenced = runs - scores.length
  const fit = fitLevels(scores, unsilenced, knobs.length, rate)
  const isRateMet = fit.rate <= rate
  const thresholds = knobs.flatMap((knob, index) => {
    const value = valueAt(knob, fit.levels[index] ?? 0, isRateMet)
    const { detector, option, setting: before } = knob
    return withData.has(detector) ? [{ detector, option, before, value }] : []
  })
  const loud = scores.filter((levels) => levels.some((level, index) => level > (fit.levels[index] ?? 0)))
  const runsNeeded = Math.ceil(fit.counted / rate) - 1
  return {
    runs,
    leftOut,
    thresholds,
    harnessTexts: harnessTexts.learned,
    isRateMet,
    rate: fit.rate,
    runsNeeded,
    alarms: unsilenced + loud.length,
    stubborn,
    incomplete,
  }
}

/** Web requests and the like raise no alarms, and would only make the rate look low. */
function isAgentRun(run: MappedRun): boolean {
  return run.some(({ operations }) => operations.some(({ kind, signals }) => kind !== 'other' || signals))
}

/** Too few runs are no ground for making anything keener. */
function valueAt({ values, setting }: Knob, level: number, mayBeKeener: boolean): number {
  const [value = setting, quietest = setting] = [values[level], values[TOP_LEVEL]]
  const isKeener = Math.abs(quietest - value) > Math.abs(quietest - setting)
  return isKeener && !mayBeKeener ? setting : value
}
