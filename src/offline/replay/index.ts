import type { Setup } from '../../config/setup.ts'
import { serviceCheckOf } from '../../engine/service/findings.ts'
import type { CallSummary } from '../../findings/call-summary.ts'
import { type Finding, worstSeverity } from '../../findings/finding.ts'
import { revise } from '../../findings/revise.ts'
import { type TraceSummary, withDimensionsOf } from '../../findings/trace-summary.ts'
import type { ReceiptFilter, Store } from '../../store/index.ts'
import { checkRun, mapRuns } from '../analyze/index.ts'
import { gatherRuns } from '../analyze/runs.ts'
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
    const { findings, traces, calls, degraded } = await checkRun(run, setup)
    const stored = await store.findings.ofTraces(traces.map(({ trace_id }) => trace_id))
    const active = stored.filter(({ status }) => status === 'active')
    const replayedIds = new Set(findings.map(({ id }) => id))
    const isKept = (finding: Finding): boolean =>
      serviceCheckOf(finding, setup.plan) !== undefined ||
      only?.includes(finding.detector) === false ||
      degraded.has(finding.detector)
    const current = [...findings, ...active.filter((finding) => !replayedIds.has(finding.id) && isKept(finding))]
    const differences = differencesBetween(active, current)
    if (write) await save(store, { stored, current, traces, calls, only })
    const touched = differences.filter(({ change }) => change !== 'appeared').length
    return { traces, differences, unchanged: active.length - touched }
  })
}

interface Outcome {
  readonly stored: readonly Finding[]
  readonly current: readonly Finding[]
  readonly traces: readonly TraceSummary[]
  readonly calls: readonly CallSummary[]
  readonly only: readonly string[] | undefined
}

async function save(store: Store, { stored, current, traces, calls, only }: Outcome): Promise<void> {
  const published = new Map(stored.map((finding) => [finding.id, finding]))
  const changes = revise({
    published,
    current: withDimensionsOf(traces, current),
    isDisproved: () => true,
    familyOf: (detector) => detector,
  })
  await store.findings.write(changes.map(({ finding }) => finding))
  await store.calls.write(calls)
  const before = await store.traces.get(traces.map(({ trace_id }) => trace_id))
  const ofOthers = <T>(values: Readonly<Record<string, T>> = {}): Record<string, T> =>
    Object.fromEntries(Object.entries(values).filter(([detector]) => only?.includes(detector) === false))
  const ofReplayed = <T>(values: Readonly<Record<string, T>>): Record<string, T> =>
    Object.fromEntries(Object.entries(values).filter(([detector]) => only?.includes(detector) !== false))
  await store.traces.write(
    traces.map((summary) => {
      const old = before.find(({ trace_id }) => trace_id === summary.trace_id)
      const own = current.filter(({ trace_id }) => trace_id === summary.trace_id)
      return {
        ...summary,
        findings: own.length,
        severity: worstSeverity(own) ?? null,
        checks: { ...ofOthers(old?.checks), ...ofReplayed(summary.checks) },
        check_notes: { ...ofOthers(old?.check_notes), ...ofReplayed(summary.check_notes) },
      }
    }),
  )
}
