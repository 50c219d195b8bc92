import type { Operation } from '../../dialects/operation.ts'
import type { ReportedIncident } from '../detector.ts'
import { MetricWatch } from './metric-watch.ts'
import { type Options, settingsOf } from './options.ts'

/** A run's last value of a metric, and the span that gave it. */
export interface RunValue {
  readonly operation: Operation
  readonly value: number
}

/** What one metric shows over all of a service's runs. `runs` are in the order in which their values came. */
export function checkAcrossRuns(metric: string, runs: readonly RunValue[], options: Options): ReportedIncident[] {
  const incidents = new Map<string | undefined, ReportedIncident>()
  const watch = new MetricWatch(
    {
      options,
      report: (incident) =>
        incidents.set(incident.key, { ...incident, firstAt: incidents.get(incident.key)?.firstAt ?? incident.at }),
      retract: ({ key }) => incidents.delete(key),
      checked() {},
      skipped() {},
    },
    metric,
    'service',
  )
  const runsPerStep = settingsOf(options, metric)?.runs_per_step ?? 1
  let sum = 0
  for (const [index, { operation, value }] of runs.entries()) {
    sum += value
    if ((index + 1) % runsPerStep !== 0) continue
    watch.observe(operation, sum / runsPerStep)
    sum = 0
  }
  return [...incidents.values()]
}
