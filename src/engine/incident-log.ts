import type { Detector } from '../detectors/detector.ts'
import type { Incident, ReportedIncident } from '../detectors/incident.ts'
import { incidentKey } from '../detectors/incident.ts'

/** What one check has reported, each incident in its latest state. */
export class IncidentLog {
  readonly incidents = new Map<string, ReportedIncident>()

  constructor(private readonly detector: Detector) {}

  report(incident: Incident): void {
    if (!Object.hasOwn(this.detector.kinds, incident.kind))
      throw new Error(`it reported the kind "${incident.kind}", which is not among its kinds`)
    const key = incidentKey(incident)
    this.incidents.set(key, { ...incident, firstAt: this.incidents.get(key)?.firstAt ?? incident.at })
  }

  retract(incident: Pick<Incident, 'onset' | 'key'>): void {
    this.incidents.delete(incidentKey(incident))
  }
}
