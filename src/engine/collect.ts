import type { Detector } from '../detectors/detector.ts'
import type { ReportedIncident } from '../detectors/incident.ts'
import type { Operation } from '../dialects/operation.ts'
import type { Finding } from '../findings/finding.ts'
import { findingOf, type Whereabouts } from '../findings/from-incident.ts'
import { compareOperations } from '../history/order.ts'
import type { Caches } from '../support/caches.ts'
import { getOrCreate } from '../support/maps.ts'
import { billedOnce } from './billing.ts'
import type { EngineServices } from './check-runner.ts'
import { assertValid } from './incident-log.ts'
import type { Timeline } from './timeline.ts'

export interface Collected {
  /** In order of time. */
  readonly findings: Finding[]
  readonly fromTextChecks: Set<string>
}

/** What the checks of one run say now, as findings. */
export function collectFindings(
  timelines: Iterable<Timeline>,
  locate: (operation: Operation) => Whereabouts,
  spans: () => readonly Operation[],
  services: EngineServices,
): Collected {
  const byDetector = new Map<Detector, ReportedIncident[]>()
  const textIncidents = new Set<ReportedIncident>()
  for (const timeline of timelines)
    for (const pass of [timeline.text, timeline.modelsAreReplaying ? undefined : timeline.model])
      for (const { detector, incidents } of pass?.runners ?? [])
        for (const incident of incidents.values()) {
          const found = byDetector.get(detector) ?? []
          byDetector.set(detector, found)
          found.push(incident)
          if (pass === timeline.text) textIncidents.add(incident)
        }

  const detectorOf = new Map<ReportedIncident, Detector>()
  // The order in which histories came to be must not show in the result.
  const inTurn = (a: ReportedIncident, b: ReportedIncident): number =>
    Number(textIncidents.has(b)) - Number(textIncidents.has(a)) || compareIncidents(a, b)
  const contain = (detector: Detector, work: () => void): void => {
    try {
      work()
    } catch (error) {
      services.onDetectorError?.(detector.name, error)
    }
  }
  for (const [detector, incidents] of byDetector) {
    incidents.sort(inTurn)
    contain(detector, () => {
      for (const incident of detector.merge?.(incidents) ?? incidents) {
        if (detector.merge) assertValid(incident, detector)
        detectorOf.set(incident, detector)
      }
    })
  }
  const findings = new Map<string, Finding>()
  const fromTextChecks = new Set<string>()
  const billed = billedOnce([...detectorOf.keys()].sort(inTurn), spans, services.catalog)
  for (const [incident, detector] of detectorOf)
    contain(detector, () => {
      const finding = draftOf(detector, billed.get(incident) ?? incident, locate(incident.firstAt), services.caches)
      if (findings.has(finding.id)) return
      findings.set(finding.id, finding)
      if (textIncidents.has(incident)) fromTextChecks.add(finding.id)
    })
  const inOrder = [...findings.values()].sort((a, b) => (a.time + a.id < b.time + b.id ? -1 : 1))
  return { findings: inOrder, fromTextChecks }
}

/** The same object for as long as the incident stands unchanged, since every report goes through all of a run's. */
function draftOf(detector: Detector, incident: ReportedIncident, where: Whereabouts, caches: Caches): Finding {
  const drafts = caches.beside(draftOf, incident, () => new Map<string, Finding>())
  return getOrCreate(drafts, JSON.stringify(where), () => findingOf(detector, incident, where))
}

function compareIncidents(a: ReportedIncident, b: ReportedIncident): number {
  const label = ({ kind, key }: ReportedIncident): string => `${kind} ${key ?? ''}`
  return (
    compareOperations(a.firstAt, b.firstAt) || compareOperations(a.onset, b.onset) || label(a).localeCompare(label(b))
  )
}
