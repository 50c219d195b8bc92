import type { z } from 'zod'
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

/** A detector's options for a service or one of its agents. Undefined where it is turned off. */
export function optionsFor<Schema extends z.ZodObject>(
  plan: DetectorPlan,
  detector: Detector<Schema>,
  service: string,
  agent?: string,
): z.output<Schema> | undefined {
  const planned = plan.for(service, agent).find((each) => each.detector.name === detector.name)
  return planned?.options as z.output<Schema> | undefined
}
