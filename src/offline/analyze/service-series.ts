import type { Setup } from '../../config/setup.ts'
import type { MetricValue } from '../../engine/service/series.ts'
import { checksFollowing, findingsOnSeries, seriesKeyOf } from '../../engine/service/series.ts'
import type { Dimensions } from '../../findings/dimensions.ts'
import type { Finding } from '../../findings/finding.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import { getOrCreate } from '../../support/maps.ts'

/** Gathers the metrics that are followed from run to run, to be checked once every run has been read. */
export class ServiceSeries {
  private readonly series = new Map<string, MetricValue[]>()
  private readonly dimensions = new Map<string, Dimensions>()

  constructor(private readonly setup: Pick<Setup, 'plan' | 'services'>) {}

  add(values: readonly MetricValue[], traces: readonly TraceSummary[]): void {
    for (const value of values) {
      getOrCreate(this.series, seriesKeyOf(value), () => []).push(value)
      const trace = traces.find(({ trace_id }) => trace_id === value.trace_id)
      if (trace) this.dimensions.set(trace.trace_id, trace.dimensions)
    }
  }

  findings(): Finding[] {
    const { plan, services } = this.setup
    return [...this.series.values()].flatMap((values) => {
      const { service, metric } = values[0] as MetricValue
      return checksFollowing(metric, service, plan).flatMap((planned) => {
        try {
          return findingsOnSeries(planned, metric, values).map((finding) => ({
            ...finding,
            dimensions: this.dimensions.get(finding.trace_id) ?? finding.dimensions,
          }))
        } catch (error) {
          services.onDetectorError?.(planned.detector.name, error)
          return []
        }
      })
    })
  }
}
