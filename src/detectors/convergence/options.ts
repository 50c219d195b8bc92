import { z } from 'zod'

const metricSchema = z.strictObject({
  direction: z.enum(['up', 'down']).optional().describe('Which way is better. By default it is read from the name.'),
  goal: z.number().optional().describe('A metric that rests at this value or better is not on a plateau.'),
  across_runs: z
    .boolean()
    .default(false)
    .describe("Also follow it over all of a service's runs, one value for each trace."),
  runs_per_step: z.int().min(1).default(1).describe('How many runs are averaged into each step of that series.'),
})

const steps = (fallback: number, description: string) =>
  z.int().min(3).max(1000).default(fallback).describe(description)
const amount = (fallback: number, description: string) => z.number().min(0).default(fallback).describe(description)

export const optionsSchema = z.strictObject({
  metrics: z
    .record(z.string().min(1), metricSchema)
    .default({})
    .describe(
      'By metric name: its `direction` (`up` or `down`), its `goal`, whether to follow it `across_runs`, and `runs_per_step`.',
    ),
  plateau_gain: amount(0.001, 'The most that the best value may gain on a plateau.'),
  plateau_min_steps: steps(6, 'The steps after which a flat metric is on a plateau.'),
  plateau_equal_steps: steps(4, 'The steps after which one that is exactly the same is.'),
  plateau_max_steps: steps(20, 'The steps after which a noisy one is.'),
  regression_drop: amount(0.05, 'How far the last two values must fall behind the best.'),
  regression_steps: steps(5, 'The fewest values that can show a regression.'),
  thrashing_deviation: amount(0.1, 'The sample standard deviation above which a metric with no trend is thrashing.'),
  thrashing_steps: steps(6, 'The steps over which that is measured.'),
  divergence_steps: steps(5, 'How many values in a row must each be worse than the last.'),
  divergence_share: amount(0.5, 'How much worse they must get in all, as a share of the first.'),
})

export type Options = z.output<typeof optionsSchema>
export type Direction = NonNullable<z.output<typeof metricSchema>['direction']>

export function settingsOf({ metrics }: Options, metric: string): z.output<typeof metricSchema> | undefined {
  return Object.hasOwn(metrics, metric) ? metrics[metric] : undefined
}
