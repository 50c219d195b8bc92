import { setImmediate } from 'node:timers/promises'
import type { Setup } from '../../config/setup.ts'
import { Engine } from '../../engine/engine.ts'
import { lastValuesOf } from '../../engine/service/series.ts'
import type { CallSummary } from '../../findings/call-summary.ts'
import type { Finding } from '../../findings/finding.ts'
import type { CheckStatus, TraceSummary } from '../../findings/trace-summary.ts'
import { RunHistory } from '../../history/run-history.ts'
import type { Batch } from '../../otlp/types.ts'
import { rowsFor } from '../../server/summary-rows.ts'
import type { StoredSummary } from '../../store/index.ts'
import { gatherRuns, type MappedRun } from './runs.ts'
import { ServiceSeries } from './service-series.ts'

/** One run, with every check done. */
export interface RunResult {
  readonly findings: readonly Finding[]
  readonly traces: readonly TraceSummary[]
  readonly calls: readonly CallSummary[]
  readonly history: RunHistory
  /** The detectors that threw, or lacked a model. */
  readonly degraded: ReadonlySet<string>
  /** `traces` as they are to be stored. */
  rows(): StoredSummary[]
}

/** Enough to keep the model workers busy while the next runs' text checks are made. */
export const RUNS_IN_FLIGHT = 16

/** Checks finished runs, given in any order and batching. Findings that span runs come last, in a result of their own. */
export async function* analyze(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  setup: Setup,
  memoryBytes?: number,
): AsyncGenerator<RunResult> {
  const series = new ServiceSeries(setup)
  for await (const result of mapRuns(gatherRuns(batches, setup, memoryBytes), (run) => checkRun(run, setup))) {
    series.add(lastValuesOf(result.history, result.traces, setup.plan), result.traces)
    yield result
  }
  const findings = series.findings()
  if (findings.length > 0)
    yield { findings, traces: [], calls: [], history: new RunHistory(), degraded: new Set(), rows: () => [] }
}

/** Works on several runs at once, and gives the results in order. Each takes some of the `slots` until its turn. */
export async function* mapRuns<Run, Result>(
  runs: AsyncIterable<Run> | Iterable<Run>,
  work: (run: Run) => Promise<Result>,
  slots = RUNS_IN_FLIGHT,
  slotsOf: (run: Run) => number = () => 1,
): AsyncGenerator<Result> {
  const inFlight: { result: Promise<Result>; slots: number }[] = []
  let taken = 0
  for await (const run of runs) {
    const result = work(run)
    // A failure is thrown in its turn. Until then it must not count as unhandled, which would end the process.
    result.catch(() => {})
    const job = { result, slots: slotsOf(run) }
    inFlight.push(job)
    taken += job.slots
    // Without models nothing here waits, and Ctrl-C would go unheard until the last run.
    await setImmediate()
    while (taken >= slots)
      for (const oldest of inFlight.splice(0, 1)) {
        taken -= oldest.slots
        yield oldest.result
      }
  }
  for (const { result } of inFlight) yield result
}

/** A detector whose status is `excused` does not count as degraded. */
export async function checkRun(
  traces: MappedRun,
  setup: Pick<Setup, 'plan' | 'services'>,
  excused?: CheckStatus,
): Promise<RunResult> {
  const engine = new Engine(setup.plan, setup.services)
  for (const { traceId, operations, logCount } of traces) {
    for (const operation of operations) engine.add(operation)
    engine.setLogCount(traceId, logCount)
  }
  const [run, another] = engine.takeChanged()
  if (!run || another) throw new Error('The traces are not those of one run.')
  run.checkText()
  await run.checkModels()
  const { changes, summaries } = run.report()
  return {
    findings: changes.map(({ finding }) => finding),
    traces: summaries.sort((a, b) => (a.start_time + a.trace_id < b.start_time + b.trace_id ? -1 : 1)),
    calls: summaries.flatMap(({ trace_id }) => run.takeCalls(trace_id)),
    history: run.history,
    degraded: run.degradedDetectors(excused),
    rows: () => [...rowsFor(summaries, run, engine, setup.services.catalog).values()],
  }
}
