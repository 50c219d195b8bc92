import { spentBy, statedBudgetOf } from '../detectors/cost/carry.ts'
import type { Engine } from '../engine/engine.ts'
import { operationsByTrace } from '../engine/operations-by-trace.ts'
import type { Run } from '../engine/run.ts'
import type { TraceSummary } from '../findings/trace-summary.ts'
import type { Catalog } from '../models/types.ts'
import type { StoredSummary } from '../store/index.ts'

/** For each summary of a run, its row: with what its conversation must know of the trace once that has left memory. */
export function rowsFor(
  summaries: readonly TraceSummary[],
  run: Run,
  engine: Engine,
  catalog: Catalog,
): Map<TraceSummary, StoredSummary> {
  const rows = new Map(summaries.map((summary): [TraceSummary, StoredSummary] => [summary, summary]))
  const members = summaries.filter(({ conversation_id }) => conversation_id !== null)
  if (members.length === 0) return rows
  const byTrace = operationsByTrace(
    run,
    members.map(({ trace_id }) => trace_id),
  )
  for (const summary of members) {
    const operations = byTrace.get(summary.trace_id) ?? []
    rows.set(summary, {
      ...summary,
      conversation_services: engine.conversationNamedBy(summary.trace_id)?.services,
      spent_usd: summary.cost_usd ?? spentBy(operations, catalog),
      budget_usd: statedBudgetOf(operations),
    })
  }
  return rows
}
