import { type Count, chanceOfRise, FALSE_ALARM_RATE, thresholdFor } from '../support/statistics.ts'

export const BASELINE_DAYS = 7

/** The runs that have a pattern, in three periods that do not overlap. */
export interface History {
  readonly lastHour: Count
  readonly restOfDay: Count
  /** The `BASELINE_DAYS` before those. */
  readonly baseline: Count
}

/** A pattern's last hour or last day, beside the time before. */
export interface Trend {
  /** No run had it before. */
  readonly is_new: boolean
  /** Its share of the runs rose by half or more, and by more than chance explains. */
  readonly is_rising: boolean
  readonly period: 'hour' | 'day'
  readonly recent: Count
  readonly before: Count
}

/** With fewer runs before, as after a first start, every pattern would be new. */
const FEWEST_RUNS_BEFORE = 20
/** Among very many runs, the time of day alone makes a small rise certain. */
const LEAST_RISE = 1.5
/** A comparison is made once. A trend is looked at all day, so each look must be wrong far more rarely. */
const CHANCE_AT_A_LOOK = 0.0002

const sumOf = (a: Count, b: Count): Count => ({ hits: a.hits + b.hits, runs: a.runs + b.runs })

function periodsOf({ lastHour, restOfDay, baseline }: History): Pick<Trend, 'period' | 'recent' | 'before'>[] {
  const periods = [
    { period: 'day', recent: sumOf(lastHour, restOfDay), before: baseline },
    { period: 'hour', recent: lastHour, before: sumOf(restOfDay, baseline) },
  ] as const
  return periods.filter(({ recent, before }) => recent.runs > 0 && before.runs >= FEWEST_RUNS_BEFORE)
}

/** For each pattern, its trend if it is new or rising. The test of a rise is that of `compare`, made stricter. */
export function trendsOf(histories: readonly History[]): (Trend | undefined)[] {
  const tests = histories.flatMap(periodsOf).map(({ before, recent }) => [before, recent] as const)
  const threshold = (thresholdFor(tests) * CHANCE_AT_A_LOOK) / FALSE_ALARM_RATE
  return histories.map((history) => {
    const trends = periodsOf(history).map(({ period, recent, before }): Trend => {
      const isMuchMore = recent.hits / recent.runs >= (LEAST_RISE * before.hits) / before.runs
      const is_rising = isMuchMore && chanceOfRise(before, recent) <= threshold
      return { is_new: before.hits === 0 && recent.hits > 0, is_rising, period, recent, before }
    })
    const told = trends.find(({ is_rising }) => is_rising) ?? trends.find(({ is_new }) => is_new)
    return told && { ...told, is_new: trends.some(({ is_new }) => is_new) }
  })
}
