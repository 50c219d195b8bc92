import { getOrCreate } from '../../support/maps.ts'
import { defineDetector } from '../detector.ts'
import { acrossRuns } from './across-runs.ts'
import { MetricWatch } from './metric-watch.ts'
import { optionsSchema } from './options.ts'

export const convergence = defineDetector({
  name: 'convergence',
  description: 'A number that should improve has stalled, fallen back, swings about or runs away.',
  needs: '`spanwatch.metric.<name>` attributes or evaluation scores',
  kinds: {
    plateau: {
      description: 'The best value has stopped improving.',
      advice: 'Stop early and keep the best result, or change the approach: more of the same steps will not help.',
    },
    regression: {
      description: 'It is clearly worse than its best.',
      advice: 'Go back to what gave the best value, and see what has changed since.',
    },
    thrashing: {
      description: 'It swings widely with no trend.',
      advice: 'Take smaller steps, and keep a change only if it improves on the best so far.',
    },
    divergence: {
      description: 'It gets worse at every step, or is no longer a finite number.',
      advice: 'Stop the run and go back to the best result. Check the step size, and the sign of the objective.',
    },
  },
  options: optionsSchema,
  tunables: [
    { option: 'plateau_equal_steps', kinds: ['plateau'], quietest: 20 },
    { option: 'regression_drop', kinds: ['regression'], quietest: 0.5 },
    { option: 'thrashing_deviation', kinds: ['thrashing'], quietest: 0.4 },
  ],
  checks: [
    {
      scope: 'run',
      tier: 'text',
      start(context) {
        const watches = new Map<string, MetricWatch>()
        return {
          onOperation(operation) {
            for (const [metric, value] of operation.signals?.metrics ?? []) {
              // Two agents that report one name have a series each.
              const key = `${operation.agentName ?? ''}\n${metric}`
              getOrCreate(watches, key, () => new MetricWatch(context, metric, 'run')).observe(operation, value)
            }
          },
        }
      },
    },
    acrossRuns,
  ],
})
