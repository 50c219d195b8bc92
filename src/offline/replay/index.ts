import type { Setup } from '../../config/setup.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import type { ReceiptFilter, Store } from '../../store/index.ts'
import { checkRun, mapRuns } from '../analyze/index.ts'
import { gatherRuns } from '../analyze/runs.ts'
import { rechecked, saveRuns } from '../save-runs.ts'
import { forStoredRuns, readStoredRuns } from '../stored-runs.ts'
import { type Difference, differencesBetween } from './difference.ts'

export interface ReplayOptions {
  /** By when they were received, or by id. The rest of their conversations is replayed too. */
  readonly traces: ReceiptFilter | readonly string[]
  /** If given, the findings of other detectors are left alone. */
  readonly only?: readonly string[]
  /** Makes the replayed findings the stored ones. Nothing is forwarded or announced. */
  readonly write: boolean
}

export interface ReplayedRun {
  readonly traces: readonly TraceSummary[]
  readonly differences: readonly Difference[]
  /** Stored findings that stand as they are, or that could not be checked again. */
  readonly unchanged: number
}

/** Checks stored runs under the given setup, and compares the result with what is stored. */
export async function* replay(store: Store, setup: Setup, options: ReplayOptions): AsyncGenerator<ReplayedRun> {
  const { traces: chosen, only, write } = options
  const traceIds = Array.isArray(chosen) ? chosen : store.records.receivedTraceIds(chosen as ReceiptFilter)
  const runs = gatherRuns(readStoredRuns(store, traceIds), forStoredRuns(setup))

  yield* mapRuns(runs, async (run) => {
    const result = await checkRun(run, setup)
    const traceIds = result.traces.map(({ trace_id }) => trace_id)
    const outcome = rechecked(result, await store.findings.ofTraces(traceIds), setup.plan, only)
    const active = outcome.stored.filter(({ status }) => status === 'active')
    const differences = differencesBetween(active, outcome.current)
    if (write) {
      const imported = await store.traces.imported(traceIds)
      await saveRuns(store, [outcome], { only, isImported: (traceId) => imported.has(traceId) })
    }
    const touched = differences.filter(({ change }) => change !== 'appeared').length
    return { traces: result.traces, differences, unchanged: active.length - touched }
  })
}
