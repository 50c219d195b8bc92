import type { Check, Detector } from './detector.ts'

/** A detector's options, whichever detector it is. */
export type AnyOptions = Record<string, unknown>

export interface PlannedDetector {
  readonly detector: Detector
  readonly options: AnyOptions
  /** Those of its checks in `run` scope that read steps. */
  readonly stepReaders: ReadonlySet<Check<AnyOptions>>
}

/** Which detectors run, and with what options. */
export interface DetectorPlan {
  /** Every known detector, turned on or not. */
  readonly detectors: readonly Detector[]
  /** Gives the same array wherever the same overrides apply. */
  for(service: string, agent: string | undefined): readonly PlannedDetector[]
}
