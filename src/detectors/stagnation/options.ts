import { z } from 'zod'
import { DEFAULT_DRIFT_RULES as DEFAULTS, type DriftRules } from './drift.ts'

const scores = (count: number) => z.number().int().min(2).default(count)

export const stagnationOptions = z.strictObject({
  epsilon: z
    .number()
    .positive()
    .default(DEFAULTS.epsilon)
    .describe('A smaller change in drift is none. A larger value flags more.'),
  no_drift_scores: scores(DEFAULTS.noDriftScores).describe('The scores in a row over which drift must not change.'),
  min_improvement: z
    .number()
    .positive()
    .default(DEFAULTS.minImprovement)
    .describe('A smaller fall in drift is no improvement.'),
  diminishing_scores: scores(DEFAULTS.diminishingScores).describe(
    'The scores in a row over which drift must not improve.',
  ),
  goal: z.number().min(0).max(1).default(DEFAULTS.goal).describe('At this drift or less, a run has reached its goal.'),
})

export type StagnationOptions = z.output<typeof stagnationOptions>

export function rulesOf(options: StagnationOptions): DriftRules {
  return {
    epsilon: options.epsilon,
    noDriftScores: options.no_drift_scores,
    minImprovement: options.min_improvement,
    diminishingScores: options.diminishing_scores,
    goal: options.goal,
  }
}
