import type { DetectorPlan } from '../detectors/plan.ts'
import { serviceCheckOf } from '../engine/service/findings.ts'
import { type Finding, worstSeverity } from '../findings/finding.ts'
import { revise } from '../findings/revise.ts'
import { type TraceSummary, withDimensionsOf } from '../findings/trace-summary.ts'
import type { Store, StoredSummary } from '../store/index.ts'
import type { RunResult } from './analyze/index.ts'

/** A stored run that has been checked again. */
export interface Rechecked {
  readonly result: RunResult
  /** What storage has of it, in every status. */
  readonly stored: readonly Finding[]
  /** What stands now: the result's findings, and the stored ones that it had no say in. */
  readonly current: readonly Finding[]
}

/** `only` names the detectors that ran, if not all did. */
export function rechecked(
  result: RunResult,
  stored: readonly Finding[],
  plan: DetectorPlan,
  only: readonly string[] | undefined,
): Rechecked {
  const foundIds = new Set(result.findings.map(({ id }) => id))
  const isKept = (finding: Finding): boolean =>
    serviceCheckOf(finding, plan) !== undefined ||
    only?.includes(finding.detector) === false ||
    result.degraded.has(finding.detector)
  const kept = stored.filter((finding) => finding.status === 'active' && !foundIds.has(finding.id) && isKept(finding))
  return { result, stored, current: [...result.findings, ...kept] }
}

export interface SaveOptions {
  readonly only: readonly string[] | undefined
  isImported(traceId: string): boolean
}

/** Makes these results the stored ones. Nothing is forwarded or announced. */
export async function saveRuns(store: Store, runs: readonly Rechecked[], options: SaveOptions): Promise<void> {
  const { only, isImported } = options
  const changes = runs.flatMap(({ result, stored, current }) =>
    revise({
      published: new Map(stored.map((finding) => [finding.id, finding])),
      current: withDimensionsOf(result.traces, current),
      isDisproved: () => true,
      familyOf: (detector) => detector,
    }),
  )
  await store.findings.write(changes.map(({ finding }) => finding))
  await store.calls.write(runs.flatMap(({ result }) => result.calls))
  const traceIds = runs.flatMap(({ result }) => result.traces.map(({ trace_id }) => trace_id))
  const before = new Map((only ? await store.traces.get(traceIds) : []).map((old) => [old.trace_id, old]))
  // Last, since a summary says that its trace's work is done.
  await store.traces.write(
    runs.flatMap(({ result, current }) =>
      result.rows().map((row): StoredSummary => {
        const own = current.filter(({ trace_id }) => trace_id === row.trace_id)
        const checks = withOtherChecks(row, before.get(row.trace_id), only)
        const severity = worstSeverity(own) ?? null
        return { ...row, ...checks, findings: own.length, severity, imported: isImported(row.trace_id) }
      }),
    ),
  )
}

type Checks = Pick<TraceSummary, 'checks' | 'check_notes'>

/** The detectors that did not run keep what they said before. */
function withOtherChecks(fresh: Checks, old: Checks | undefined, only: readonly string[] | undefined): Checks {
  const isOther = (detector: string): boolean => old?.checks[detector] !== undefined && !only?.includes(detector)
  const merged = <T>(news: Readonly<Record<string, T>>, olds: Readonly<Record<string, T>> = {}): Record<string, T> =>
    Object.fromEntries([
      ...Object.entries(olds).filter(([detector]) => isOther(detector)),
      ...Object.entries(news).filter(([detector]) => !isOther(detector)),
    ])
  return { checks: merged(fresh.checks, old?.checks), check_notes: merged(fresh.check_notes, old?.check_notes) }
}
