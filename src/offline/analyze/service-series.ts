import type { DetectorPlan } from '../../detectors/plan.ts'
import type { Finding } from '../../findings/finding.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import type { RunHistory } from '../../history/run-history.ts'
import { findingsAcrossRuns, lastValuesOf, seriesKeyOf } from '../../server/across-runs.ts'
import type { MetricValue } from '../../store/metric-values.ts'
import { getOrCreate } from '../../support/maps.ts'

/** Gathers the metrics that are followed from run to run, to be checked once every run has been read. */
export class ServiceSeries {
  private readonly series = new Map<string, MetricValue[]>()

  constructor(private readonly plan: DetectorPlan) {}

  add(history: RunHistory, traces: readonly TraceSummary[]): void {
    for (const value of lastValuesOf(history, traces, this.plan)) {
      getOrCreate(this.series, seriesKeyOf(value), () => []).push(value)
    }
  }

  findings(): Finding[] {
    return [...this.series.values()].flatMap((values) => findingsAcrossRuns(values, this.plan))
  }
}
