import type { FindingFilter, Store } from '../../store/index.ts'
import type { PatternRates } from '../../store/trends.ts'

export interface Trends {
  /** The end of the range, or of the stored runs if that is earlier. Trends are as of then. */
  readonly as_of: string
  readonly patterns: readonly PatternRates[]
}

export async function trendsIn(store: Store, filter: FindingFilter): Promise<Trends> {
  const last = (await store.overviews.extent())?.last
  const until = Math.min(new Date(filter.until ?? Date.now()).getTime(), last ? Date.parse(last) + 1 : Date.now())
  const isWanted = (pattern: PatternRates): boolean =>
    (['service', 'detector', 'kind', 'subject'] as const).every(
      (key) => filter[key] === undefined || filter[key] === (pattern[key] ?? ''),
    )
  const patterns = await store.trends.rates({ ...filter, until })
  return { as_of: new Date(until).toISOString(), patterns: patterns.filter(isWanted) }
}
