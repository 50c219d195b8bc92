import type { Levels } from './knobs.ts'

export interface Fit {
  readonly levels: Levels
  /** A fresh run that is like these raises an alarm with at most this probability. */
  readonly rate: number
  /** The runs that count against the rate, the fresh one included. */
  readonly counted: number
}

/**
 * Picks a level for each knob by one conformal quantile over all of them.
 *
 * `scores` has, for each run that knobs can silence, the levels that do. `unsilenced` counts the other runs. Each knob
 * is set to its m-th highest score. A fresh run then raises an alarm only if, among all n + 1 runs, it is unsilenced or
 * in some knob's top m. If at most k runs are so, its chance is k / (n + 1), as it is like any other. So m is the
 * largest that keeps this within the rate, and knobs that no run troubles take no share of it. Where even m = 1 does
 * not, the fit's own rate says so.
 */
export function fitLevels(scores: readonly Levels[], unsilenced: number, knobCount: number, rate: number): Fit {
  const runs = scores.length + unsilenced
  const highestFirst = Array.from({ length: knobCount }, (_, knob) =>
    scores.map((levels) => levels[knob] ?? 0).sort((a, b) => b - a),
  )
  const ranks = scores
    .filter((levels) => levels.some((level) => level > 0))
    .map((levels) => Math.min(...levels.map((level, knob) => rankOf(level, highestFirst[knob] ?? []))))
    .sort((a, b) => a - b)
  const countedAt = (depth: number): number => unsilenced + 1 + ranks.filter((rank) => rank <= depth).length
  // The margin keeps 0.29 × 100 from being 28.999….
  const room = Math.floor(rate * (runs + 1) + 1e-9) - unsilenced - 1
  const firstTooMany = room < 0 ? 1 : (ranks[room] ?? Number.POSITIVE_INFINITY)
  const depth = Math.max(1, firstTooMany - 1)
  const counted = countedAt(depth)
  return { levels: highestFirst.map((sorted) => sorted[depth - 1] ?? 0), rate: counted / (runs + 1), counted }
}

/** How many runs score this much or more. A run that needs no quieting is in no knob's top. */
function rankOf(level: number, highestFirst: readonly number[]): number {
  if (level === 0) return Number.POSITIVE_INFINITY
  const below = highestFirst.findIndex((score) => score < level)
  return below < 0 ? highestFirst.length : below
}
