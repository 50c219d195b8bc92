import type { Detector } from '../../detectors/detector.ts'
import type { ReportedIncident } from '../../detectors/incident.ts'
import type { Proposal } from '../../detectors/proposal.ts'
import type { Finding } from '../../findings/finding.ts'
import { findingOf, type Whereabouts } from '../../findings/from-incident.ts'
import { getOrCreate } from '../../support/maps.ts'
import type { CheckRunner, EngineServices } from '../check-runner.ts'
import { assertValid } from '../incident-log.ts'

export interface Objections {
  /** What would be found if the call ran. None of it is published. */
  readonly findings: readonly Finding[]
  /** Some detector threw. */
  readonly hasFailed: boolean
}

/** `standing` gives what a detector has reported in the run, which its `merge` may need to weigh an objection. */
export function objectionsTo(
  proposal: Proposal,
  runners: readonly CheckRunner[],
  standing: (detector: Detector) => ReportedIncident[],
  where: Whereabouts,
  { onDetectorError }: EngineServices,
): Objections {
  let hasFailed = false
  const contain = (detector: Detector, work: () => void): void => {
    try {
      work()
    } catch (error) {
      hasFailed = true
      onDetectorError?.(detector.name, error)
    }
  }
  const at = proposal.step.last
  const byDetector = new Map<Detector, ReportedIncident[]>()
  for (const runner of runners)
    contain(runner.detector, () => {
      for (const incident of runner.consider(proposal))
        getOrCreate(byDetector, runner.detector, () => []).push({ ...incident, at, firstAt: at })
    })
  const findings: Finding[] = []
  for (const [detector, raised] of byDetector)
    contain(detector, () => {
      const merged = detector.merge?.([...standing(detector), ...raised]) ?? raised
      for (const incident of merged.filter((each) => each.at === at)) {
        assertValid(incident, detector)
        findings.push(findingOf(detector, incident, where))
      }
    })
  return { findings, hasFailed }
}
