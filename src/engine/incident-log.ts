import { z } from 'zod'
import type { Detector } from '../detectors/detector.ts'
import type { Incident, ReportedIncident } from '../detectors/incident.ts'
import { incidentKey, SEVERITIES } from '../detectors/incident.ts'
import { asText, isObject } from '../support/json/values.ts'

const span = z.object({ traceId: z.string(), spanId: z.string(), startNs: z.bigint(), endNs: z.bigint() })
/** A figure that is not finite is stored as unknown. */
const figure = z.custom<number>((value) => typeof value === 'number', 'expected a number')

const incidentSchema = z.object({
  severity: z.enum(SEVERITIES),
  confidence: figure,
  onset: span,
  at: span,
  key: z.string().nullish(),
  subject: z.string().nullish(),
  message: z.string(),
  advice: z.string().nullish(),
  evidence: z.custom(
    (value) => isObject(value) && asText(value) !== undefined,
    'expected an object that JSON can hold',
  ),
  count: figure.nullish(),
  wastedTokens: figure.nullish(),
  wastedUsd: figure.nullish(),
})

/** Plugins may be plain JavaScript. What they report wrongly must fail their own check, and nothing after it. */
export function assertValid(incident: Incident, detector: Detector): void {
  const [issue] = incidentSchema.safeParse(incident).error?.issues ?? []
  if (issue) throw new Error(`it reported an incident with a wrong "${issue.path.join('.')}": ${issue.message}`)
  if (!Object.hasOwn(detector.kinds, incident.kind))
    throw new Error(`it reported the kind "${incident.kind}", which is not among its kinds`)
}

/** What one check has reported, each incident in its latest state. */
export class IncidentLog {
  readonly incidents = new Map<string, ReportedIncident>()

  constructor(private readonly detector: Detector) {}

  report(incident: Incident): void {
    assertValid(incident, this.detector)
    const key = incidentKey(incident)
    this.incidents.set(key, { ...incident, firstAt: this.incidents.get(key)?.firstAt ?? incident.at })
  }

  retract(incident: Pick<Incident, 'onset' | 'key'>): void {
    this.incidents.delete(incidentKey(incident))
  }
}
