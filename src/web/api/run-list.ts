import { isDismissed } from '../../findings/dismissed.ts'
import { worstSeverity } from '../../findings/finding.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import type { Store } from '../../store/index.ts'
import type { RunSearch } from '../../store/run-list.ts'
import { MultiMap } from '../../support/multi-map.ts'
import type { MarkedFinding, Marks } from './marks.ts'

/** Its `findings` and `severity` leave out those that were marked wrong or muted. */
export interface ListedRun extends Omit<TraceSummary, 'checks' | 'check_notes'> {
  /** Those of its findings, as `detector/kind`. */
  readonly kinds: readonly string[]
  readonly dismissed: number
}

export interface RunList {
  readonly runs: readonly ListedRun[]
  /** How many match, on all pages. */
  readonly total: number
}

export async function listRuns(store: Store, marks: Marks, search: RunSearch): Promise<RunList> {
  const { traceIds, total } = await store.runs.find(search)
  const summaries = new Map((await store.traces.get(traceIds)).map((summary) => [summary.trace_id, summary]))
  const flagged = traceIds.filter((id) => summaries.get(id)?.findings)
  const active = (await store.findings.ofTraces(flagged)).filter(({ status }) => status === 'active')
  const byTrace = new MultiMap<string, MarkedFinding>()
  for (const finding of await marks.attach(active)) byTrace.add(finding.trace_id, finding)
  const runs = traceIds
    .flatMap((id) => summaries.get(id) ?? [])
    .map(({ checks: _checks, check_notes: _notes, ...summary }): ListedRun => {
      const standing = [...byTrace.get(summary.trace_id)].filter((finding) => !isDismissed(finding))
      return {
        ...summary,
        findings: standing.length,
        severity: worstSeverity(standing) ?? null,
        kinds: [...new Set(standing.map(({ detector, kind }) => `${detector}/${kind}`))],
        dismissed: byTrace.count(summary.trace_id) - standing.length,
      }
    })
  return { runs, total }
}
