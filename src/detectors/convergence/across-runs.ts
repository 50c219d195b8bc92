import type { SeriesCheck } from '../service-check.ts'
import { MetricWatch } from './metric-watch.ts'
import { type Options, settingsOf } from './options.ts'

/** What one metric shows over all of a service's runs, where the user asks for that. */
export const acrossRuns: SeriesCheck<Options> = {
  scope: 'service',
  on: 'series',
  follows: (metric, options) => settingsOf(options, metric)?.across_runs === true,
  check(metric, runs, context) {
    const watch = new MetricWatch({ ...context, checked() {}, skipped() {} }, metric, 'service')
    const runsPerStep = settingsOf(context.options, metric)?.runs_per_step ?? 1
    let sum = 0
    for (const [index, { operation, value }] of runs.entries()) {
      sum += value
      if ((index + 1) % runsPerStep !== 0) continue
      watch.observe(operation, sum / runsPerStep)
      sum = 0
    }
  },
}
