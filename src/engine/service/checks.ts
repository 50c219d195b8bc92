import type { Detector } from '../../detectors/detector.ts'
import type { AnyOptions, PlannedDetector } from '../../detectors/plan.ts'
import type { ServiceCheck } from '../../detectors/service-check.ts'

type Subject = ServiceCheck<AnyOptions>['on']

export interface PlannedServiceCheck<On extends Subject> {
  readonly detector: Detector
  readonly check: Extract<ServiceCheck<AnyOptions>, { on: On }>
  readonly options: AnyOptions
}

export function serviceChecksOn<On extends Subject>(
  on: On,
  planned: readonly PlannedDetector[],
): PlannedServiceCheck<On>[] {
  const found: PlannedServiceCheck<On>[] = []
  for (const { detector, options } of planned)
    for (const check of detector.checks)
      if (check.scope === 'service' && check.on === on)
        found.push({ detector, options, check: check as PlannedServiceCheck<On>['check'] })
  return found
}
