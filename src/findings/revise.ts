import { isDeepStrictEqual } from 'node:util'
import { type Finding, type FindingChange, severityRank, worstSeverity } from './finding.ts'
import { stringsOf } from './quotes.ts'

export interface Revision {
  /** What has been published for the run, in every status. */
  readonly published: ReadonlyMap<string, Finding>
  /** What the detectors say now. */
  readonly current: readonly Finding[]
  /** Whether a finding's absence disproves it. It does not while the check that made it lags, or cannot run. */
  isDisproved(finding: Finding): boolean
  familyOf(detector: string, kind: string): string
}

/** Those whose revision another process has given to a different state. Storage keeps whichever is written last. */
const contested = new WeakSet<Finding>()

/** Of two published states of a finding, the one to revise next. */
export function latestOf(known: Finding | undefined, other: Finding): Finding {
  if (!known || known.revision < other.revision) return other
  if (known.revision > other.revision || isDeepStrictEqual(known, other)) return known
  // Only an active one is retracted if the detectors no longer report it.
  const latest = other.status === 'active' ? other : known
  contested.add(latest)
  return latest
}

/** The changes that take the published findings to the current ones, each incident alerting once. */
export function revise({ published, current, isDisproved, familyOf }: Revision): FindingChange[] {
  const currentIds = new Set(current.map(({ id }) => id))
  const active = [...published.values()].filter(({ status }) => status === 'active')
  const absent = new Set(active.filter(({ id }) => !currentIds.has(id)))
  const alerted = [...active]
  const changes: FindingChange[] = []

  for (const draft of current) {
    const before = published.get(draft.id)
    if (before && !contested.has(before) && isDeepStrictEqual(before, { ...draft, revision: before.revision })) continue
    const finding = { ...draft, revision: (before?.revision ?? 0) + 1 }
    const kin = alerted.filter((other) => other.id === finding.id || isSameIncident(other, finding))
    const isForerunner = (other: Finding): boolean => absent.has(other) && mayTakeOver(finding, other)
    const forerunner = kin.find(isForerunner)
    const isAlike = (other: Finding): boolean =>
      other.detector === finding.detector
        ? other.id === finding.id || isForerunner(other)
        : familyOf(other.detector, other.kind) === familyOf(finding.detector, finding.kind)
    changes.push({
      finding,
      change: changeBetween(before, finding),
      previous: before?.status === 'active' ? before : (forerunner ?? before),
      alertedAt: worstSeverity(kin.filter(isAlike)),
    })
    alerted.push(finding)
  }

  const fresh = new Set(changes.filter(({ change }) => change === 'new').map(({ finding }) => finding.id))
  for (const gone of absent) {
    const successor = current.find((other) => mayTakeOver(other, gone) && isSameIncident(other, gone))
    if (!(successor && fresh.has(successor.id)) && !isDisproved(gone)) continue
    const status = successor ? 'superseded' : 'retracted'
    const finding: Finding = { ...gone, revision: gone.revision + 1, status, superseded_by: successor?.id ?? null }
    changes.push({ finding, change: status, previous: gone, alertedAt: gone.severity })
  }
  return changes
}

function changeBetween(before: Finding | undefined, after: Finding): FindingChange['change'] {
  if (before?.status !== 'active') return 'new'
  return severityRank(after.severity) > severityRank(before.severity) ? 'escalated' : 'updated'
}

/** A late span can change a finding's kind, as from one sort of loop to another, but never the type of its evidence. */
function mayTakeOver(successor: Finding, gone: Finding): boolean {
  if (successor.detector !== gone.detector) return false
  const { type } = successor.evidence
  return successor.kind === gone.kind || (type !== undefined && type === gone.evidence.type)
}

/** They overlap in time, and are not known to be of different agents. */
export function isSameIncident(a: Finding, b: Finding): boolean {
  return a.onset_time <= b.last_time && b.onset_time <= a.last_time && (takesIn(a, b.agent) || takesIn(b, a.agent))
}

/** A finding about several agents lists them in its evidence, or says that it is of the whole trace. */
function takesIn({ agent, evidence }: Finding, other: string | null): boolean {
  return other === null || other === agent || evidence.per === 'trace' || stringsOf(evidence.agents).includes(other)
}
