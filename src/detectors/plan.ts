import type { Detector } from './detector.ts'

export interface PlannedDetector {
  readonly detector: Detector
  readonly options: Record<string, unknown>
}

/** Which detectors run, and with what options. */
export interface DetectorPlan {
  /** Every known detector, turned on or not. */
  readonly detectors: readonly Detector[]
  /** Gives the same array wherever the same overrides apply. */
  for(service: string, agent: string | undefined): readonly PlannedDetector[]
}
