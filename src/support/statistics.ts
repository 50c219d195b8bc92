import { gammaln } from 'simple-statistics'

/** How often sets that differ by chance alone may be called different. */
export const FALSE_ALARM_RATE = 0.05
/** The normal quantile of a 95% interval. */
const Z = 1.959964
/** With fewer values, their spread says too little for an interval. */
const FEWEST_VALUES = 5
const NEGLIGIBLE = 1e-12

/** Of `runs`, `hits` had something. */
export interface Count {
  readonly hits: number
  readonly runs: number
}

/** Of the values that are known. */
export interface Moments {
  readonly count: number
  readonly sum: number
  readonly squares: number
}

/** A value with its 95% interval. */
export interface Estimate {
  readonly value: number
  readonly low: number | null
  readonly high: number | null
}

/** With Wilson's interval, which stays honest near 0 and 1. */
export function rateOf({ hits, runs }: Count): Estimate {
  const centre = (hits + Z ** 2 / 2) / (runs + Z ** 2)
  const half = (Z * Math.sqrt((hits * (runs - hits)) / runs + Z ** 2 / 4)) / (runs + Z ** 2)
  return { value: hits / runs, low: hits === 0 ? 0 : centre - half, high: hits === runs ? 1 : centre + half }
}

function logChoose(n: number, k: number): number {
  return gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1)
}

/** Fisher's exact test, one-sided: the chance that `after` gets this many of the hits or more, if the sets are alike. */
export function chanceOfRise(before: Count, after: Count): number {
  const hits = before.hits + after.hits
  const runs = before.runs + after.runs
  if (after.hits === 0 || before.hits === before.runs) return 1
  // The sum must begin past the peak, since far below it the first term is too small for a float.
  if (after.hits * runs <= hits * after.runs)
    return 1 - chanceOfRise({ ...after, hits: after.hits - 1 }, { ...before, hits: before.hits + 1 })
  let term = Math.exp(logChoose(after.runs, after.hits) + logChoose(before.runs, before.hits) - logChoose(runs, hits))
  let sum = 0
  for (let more = after.hits; term > sum * NEGLIGIBLE; more++) {
    sum += term
    term *= ((after.runs - more) * (hits - more)) / ((more + 1) * (before.runs - hits + more + 1))
  }
  return Math.min(sum, 1)
}

/** The least that `chanceOfRise` could give for so many hits in all. */
export function leastChanceOfRise(before: Count, after: Count): number {
  const hits = before.hits + after.hits
  const most = Math.min(hits, after.runs)
  return chanceOfRise({ ...before, hits: hits - most }, { ...after, hits: most })
}

/**
 * The chance at or below which a rise is real, so that any false alarm among all these tests has `FALSE_ALARM_RATE`.
 * This is Tarone's correction: Bonferroni's, less the tests with too few hits ever to pass, such as one-off patterns.
 */
export function thresholdFor(tests: readonly (readonly [before: Count, after: Count])[]): number {
  const least = tests.map((test) => leastChanceOfRise(...test)).sort((a, b) => a - b)
  let shares = 1
  while ((least[shares] ?? 1) <= FALSE_ALARM_RATE / shares) shares++
  return FALSE_ALARM_RATE / shares
}

/** Student's quantile of a 95% interval, by its expansion around the normal one. It is within 1% from 4 degrees on. */
function studentQuantile(degrees: number): number {
  const terms = [
    (Z ** 3 + Z) / 4,
    (5 * Z ** 5 + 16 * Z ** 3 + 3 * Z) / 96,
    (3 * Z ** 7 + 19 * Z ** 5 + 17 * Z ** 3 - 15 * Z) / 384,
  ]
  return terms.reduce((sum, term, index) => sum + term / degrees ** (index + 1), Z)
}

function varianceOfMean({ count, sum, squares }: Moments): number {
  return Math.max(0, squares - sum ** 2 / count) / (count - 1) / count
}

function around(value: number, variance: number, degrees: number): Estimate {
  const half = variance > 0 ? studentQuantile(degrees) * Math.sqrt(variance) : 0
  return { value, low: value - half, high: value + half }
}

/** Of amounts that cannot be negative. */
export function meanOf(moments: Moments): Estimate | null {
  const { count, sum } = moments
  if (count < FEWEST_VALUES) return count === 0 ? null : { value: sum / count, low: null, high: null }
  const mean = around(sum / count, varianceOfMean(moments), count - 1)
  return { ...mean, low: Math.max(0, mean.low ?? 0) }
}

/** With Welch's interval. */
export function differenceOf(before: Moments, after: Moments): Estimate | null {
  if (before.count === 0 || after.count === 0) return null
  const [from, to] = [before.sum / before.count, after.sum / after.count]
  // Equal costs add up to sums that differ in their last bits.
  const value = Math.abs(to - from) <= from * 1e3 * NEGLIGIBLE ? 0 : to - from
  if (Math.min(before.count, after.count) < FEWEST_VALUES) return { value, low: null, high: null }
  const [a, b] = [varianceOfMean(before), varianceOfMean(after)]
  return around(value, a + b, (a + b) ** 2 / (a ** 2 / (before.count - 1) + b ** 2 / (after.count - 1)))
}
