import type { DetectorPlan } from '../detectors/plan.ts'
import type { PlannedServiceCheck } from '../engine/service/checks.ts'
import type { MetricValue } from '../engine/service/series.ts'
import { checksFollowing, findingsOnSeries, seriesKeyOf } from '../engine/service/series.ts'
import type { FindingChange } from '../findings/finding.ts'
import { revise } from '../findings/revise.ts'
import type { Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import { isPassing } from '../support/errors.ts'
import type { Faults } from './faults.ts'
import { Rest } from './rest.ts'

export interface SeriesParts {
  readonly store: Store
  readonly plan: DetectorPlan
  readonly background: Background
  readonly faults: Faults
  onDetectorError(detector: string, error: unknown): void
  announce(changes: readonly FindingChange[]): Promise<void>
}

/** Stores each run's value of the metrics that are followed from run to run, and checks the series that grew. */
export class StoredSeries {
  private readonly changed = new Map<string, MetricValue>()
  private readonly rest = new Rest()

  constructor(private readonly parts: SeriesParts) {}

  async add(values: readonly MetricValue[]): Promise<void> {
    const { store, faults } = this.parts
    const stored = await faults.spare(
      values,
      (some) => store.metricValues.write(some),
      ({ trace_id, span_id }) => ({ stage: 'publish', traceId: trace_id, itemId: span_id }),
    )
    for (const value of stored) this.changed.set(seriesKeyOf(value), value)
  }

  checkChanged(): Promise<void> {
    const { plan, faults, onDetectorError } = this.parts
    return this.rest.unlessResting(async () => {
      for (const [key, value] of [...this.changed]) {
        this.changed.delete(key)
        for (const planned of checksFollowing(value.metric, value.service, plan))
          await this.check(planned, value).catch((error) => {
            if (isPassing(error)) throw error
            onDetectorError(planned.detector.name, error)
            return faults.setAside([{ stage: 'check', traceId: value.trace_id, itemId: planned.detector.name }], error)
          })
      }
    })
  }

  private async check(planned: PlannedServiceCheck<'series'>, series: MetricValue): Promise<void> {
    const { store, background, announce } = this.parts
    await announce(await background.persist(() => reviseSeries(store, planned, series)))
  }
}

/** What must change for a check's stored findings on a metric to be those that its stored values give. */
export async function reviseSeries(
  store: Store,
  planned: PlannedServiceCheck<'series'>,
  { service, metric }: Pick<MetricValue, 'service' | 'metric'>,
): Promise<FindingChange[]> {
  const [values, stored] = await Promise.all([
    store.metricValues.read(service, metric),
    store.findings.list({
      detector: planned.detector.name,
      service,
      evidence: { over: 'service', metric },
      status: 'any',
      limit: Number.MAX_SAFE_INTEGER,
    }),
  ])
  const traceIds = new Set(values.map((value) => value.trace_id))
  return revise({
    published: new Map(stored.map((finding) => [finding.id, finding])),
    current: await store.traces.addDimensions(findingsOnSeries(planned, metric, values)),
    // Values that retention has removed disprove nothing.
    isDisproved: (finding) => traceIds.has(finding.onset_trace_id),
    familyOf: (name) => name,
  })
}
