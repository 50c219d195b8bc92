export type DriftPattern = 'no_drift' | 'diminishing_returns'

export interface DriftRules {
  readonly epsilon: number
  readonly noDriftScores: number
  readonly minImprovement: number
  readonly diminishingScores: number
  readonly goal: number
}

export const DEFAULT_DRIFT_RULES: DriftRules = {
  epsilon: 0.01,
  noDriftScores: 3,
  minImprovement: 0.01,
  diminishingScores: 4,
  goal: 0.05,
}

export interface Stall {
  readonly confidence: number
  /** The scores that show it. */
  readonly scores: readonly number[]
  /** The mean size of a change for `no_drift`, and the mean improvement for `diminishing_returns`. */
  readonly mean: number
}

/** Without this, 0.21 − 0.2 is less than 0.01. */
const round = (value: number) => Math.round(value * 1e9) / 1e9
const meanOf = (values: readonly number[]) => round(values.reduce((sum, value) => sum + value, 0) / values.length)

/** How much each of the last scores fell. Undefined where there are too few, or the goal is reached. */
function improvementsOf(scores: readonly number[], size: number, goal: number): number[] | undefined {
  const last = scores.slice(-size)
  if (last.length < size || (last.at(-1) ?? 0) <= goal) return undefined
  return last.slice(1).map((score, index) => round((last[index] ?? score) - score))
}

export function noDrift(scores: readonly number[], { epsilon, noDriftScores, goal }: DriftRules): Stall | undefined {
  const changes = improvementsOf(scores, noDriftScores, goal)?.map(Math.abs)
  if (!changes?.every((change) => change < epsilon)) return undefined
  const mean = meanOf(changes)
  return { confidence: round(1 - mean / epsilon), scores: scores.slice(-noDriftScores), mean }
}

export function diminishingReturns(scores: readonly number[], rules: DriftRules): Stall | undefined {
  const { minImprovement, diminishingScores, goal } = rules
  const improvements = improvementsOf(scores, diminishingScores, goal)
  if (!improvements?.every((improvement) => improvement < minImprovement)) return undefined
  const mean = meanOf(improvements)
  return { confidence: round(1 - Math.max(0, mean) / minImprovement), scores: scores.slice(-diminishingScores), mean }
}
