import { parseMoment } from '../../../support/time.ts'
import { OUT_OF_RUN, type Place, place, queryOf } from './place.ts'
import { type Resource, useResource } from './resource.ts'

export const ALL_TIME = 'all'
export const DIMENSION_PREFIX = 'dimension.'
const POLL_MS = 5000

/** With the dimensions, the parts of the URL that every list takes. */
const FILTERS = ['since', 'until', 'severity', 'service', 'agent', 'detector', 'kind', 'subject', 'dismissed']
/** Those that belong to one view. */
const OF_A_VIEW = ['q', 'content', 'sort', 'order', 'by', 'base', 'head']

const isFilter = (key: string): boolean => FILTERS.includes(key) || key.startsWith(DIMENSION_PREFIX)
const without = (keys: readonly string[]): Place => Object.fromEntries(keys.map((key) => [key, undefined]))

/** A comparison needs the version before, which may have last run long ago. */
export const defaultRange = (): string => (place.value.view === 'compare' ? ALL_TIME : '24h')

export function withoutFilters(): Place {
  return { ...without([...Object.keys(place.value).filter(isFilter), ...OF_A_VIEW]), since: ALL_TIME }
}

/** The filters stay. */
export const toView = (view: string | undefined): Place => ({ ...OUT_OF_RUN, ...without(OF_A_VIEW), view })

/** All the runs that pass these filters alone. */
export const toRunsWith = (filters: Place): Place => ({ ...toView('runs'), ...withoutFilters(), ...filters })

/** `since` and `until` are each a time, or how long ago. What is neither is left for the server to refuse. */
function timeOf(text: string | undefined): string | undefined {
  return text === undefined || text === ALL_TIME ? undefined : (parseMoment(text, Date.now())?.toISOString() ?? text)
}

/** A route of the API, narrowed by the URL's filters, and kept up to date. In `more`, undefined leaves a filter out. */
export function useFiltered<Data>(route: string, more: Place = {}, everyMs = POLL_MS): Resource<Data> {
  const current = Object.fromEntries(Object.entries(place.value).filter(([key]) => isFilter(key)))
  const query: Place = { since: defaultRange(), ...current, ...more }
  const resolve = () => route + queryOf({ ...query, since: timeOf(query.since), until: timeOf(query.until) })
  return useResource(route + queryOf(query), { everyMs, resolve, isKept: true })
}
