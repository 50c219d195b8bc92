import { type Detector, familyOf } from '../../detectors/detector.ts'
import { announcementFor, type Listener, mayConcern } from '../../findings/announce.ts'
import { dimensionOf } from '../../findings/dimensions.ts'
import { type Finding, type FindingChange, isAtLeast } from '../../findings/finding.ts'
import { isSameIncident } from '../../findings/revise.ts'
import type { WebhookSettings } from './settings.ts'

/** Which changes one webhook is to hear of. */
export class Interest {
  private readonly isNarrowed: boolean

  constructor(
    private readonly settings: Pick<WebhookSettings, 'min_severity' | 'only'>,
    private readonly detectors: readonly Detector[],
  ) {
    this.isNarrowed = Object.keys(settings.only).length > 0
  }

  /** Whether a change can be worth telling, whatever the webhook has heard. */
  mayConcern(change: FindingChange): boolean {
    const { finding, previous, muted } = change
    const isNews = mayConcern(this.settings.min_severity, change)
    if (!this.isNarrowed || change.change === 'retracted') return isNews
    // What others heard of may be new to this one: through another detector, or as a late span brings a dimension.
    return this.covers(finding) && (isNews || (!muted && !(previous && this.covers(previous))))
  }

  /** As `announcementFor`, for a change that may concern it. */
  announcementFor(
    change: FindingChange,
    related: readonly Finding[],
    hasHeard: Listener['hasHeard'],
  ): Finding | undefined {
    const { finding } = change
    const family = familyOf(this.detectors, finding.detector, finding.kind)
    const isKin = (other: Finding): boolean =>
      other.detector !== finding.detector &&
      familyOf(this.detectors, other.detector, other.kind) === family &&
      isOfRun(other, finding) &&
      isSameIncident(other, finding)
    const mayKnow = !this.isNarrowed || related.some((other) => hasHeard(other.id) && isKin(other))
    const alertedAt = mayKnow ? change.alertedAt : undefined
    return announcementFor({ severity: this.settings.min_severity, hasHeard }, { ...change, alertedAt }, related)
  }

  private covers(finding: Finding): boolean {
    const { min_severity, only } = this.settings
    const { service, agent, detector, dimensions } = finding
    const values = { ...dimensions, service, agent: agent ?? '', detector }
    return (
      finding.status === 'active' &&
      isAtLeast(finding.severity, min_severity) &&
      Object.entries(only).every(([name, wanted]) => wanted.includes(dimensionOf(values, name)))
    )
  }
}

function isOfRun(a: Finding, b: Finding): boolean {
  return a.trace_id === b.trace_id || (a.conversation_id !== null && a.conversation_id === b.conversation_id)
}
