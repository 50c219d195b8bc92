import type { DetectorPlan } from '../detectors/plan.ts'
import type { Engine } from '../engine/engine.ts'
import type { PlannedServiceCheck } from '../engine/service/checks.ts'
import type { MetricValue } from '../engine/service/series.ts'
import { checksFollowing, findingsOnSeries, lastValuesOf, seriesKeyOf } from '../engine/service/series.ts'
import type { FindingChange } from '../findings/finding.ts'
import { revise } from '../findings/revise.ts'
import type { Output, Publication } from '../outputs/output.ts'
import type { Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'

export interface SeriesParts {
  readonly store: Store
  readonly plan: DetectorPlan
  readonly engine: Engine
  readonly background: Background
  announce(changes: readonly FindingChange[]): Promise<void>
}

/** A series is read whole, so after each check it rests for this many times as long as the check took. */
const REST_FACTOR = 10
const MAX_REST_MS = 60_000

/** Stores each run's value of the metrics that are followed from run to run, and checks the series that grew. */
export class StoredSeries implements Output {
  private readonly changed = new Map<string, MetricValue>()
  private restUntil = 0

  constructor(private readonly parts: SeriesParts) {}

  async beforeStoring({ traces }: Publication): Promise<void> {
    const { store, plan, engine, background } = this.parts
    const values = traces.flatMap(({ summary }) => {
      const run = engine.runOf(summary.trace_id)
      return run ? lastValuesOf(run.history, [summary], plan) : []
    })
    if (values.length === 0) return
    await background.persist(() => store.metricValues.write(values))
    for (const value of values) this.changed.set(seriesKeyOf(value), value)
  }

  async checkChanged(): Promise<void> {
    const startedAt = performance.now()
    if (startedAt < this.restUntil) return
    for (const [key, value] of [...this.changed]) {
      this.changed.delete(key)
      for (const planned of checksFollowing(value.metric, value.service, this.parts.plan))
        await this.check(planned, value)
    }
    const now = performance.now()
    this.restUntil = now + Math.min(REST_FACTOR * (now - startedAt), MAX_REST_MS)
  }

  private async check(planned: PlannedServiceCheck<'series'>, { service, metric }: MetricValue): Promise<void> {
    const { store, background, announce } = this.parts
    const [values, stored] = await background.persist(() =>
      Promise.all([
        store.metricValues.read(service, metric),
        store.findings.list({
          detector: planned.detector.name,
          service,
          evidence: { over: 'service', metric },
          status: 'any',
          limit: Number.MAX_SAFE_INTEGER,
        }),
      ]),
    )
    const traceIds = new Set(values.map((value) => value.trace_id))
    const changes = revise({
      published: new Map(stored.map((finding) => [finding.id, finding])),
      current: findingsOnSeries(planned, metric, values),
      // Values that retention has removed disprove nothing.
      isDisproved: (finding) => traceIds.has(finding.onset_trace_id),
      familyOf: (name) => name,
    })
    await announce(changes)
  }
}
