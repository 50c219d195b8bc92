import { signal } from '@preact/signals'

/** The URL's query, which holds all that says what is shown. The page has no other paths, so it works under any prefix. */
export type Place = Readonly<Record<string, string | undefined>>

const read = (): Place => Object.fromEntries(new URLSearchParams(location.search))

export const place = signal(read())
addEventListener('popstate', () => {
  place.value = read()
})

export function queryOf(values: Place): string {
  const given = Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== undefined)
  return given.length > 0 ? `?${new URLSearchParams(given)}` : ''
}

export function hrefWith(change: Place): string {
  return location.pathname + queryOf({ ...place.value, ...change })
}

/** `replace` is for a selection, which is no stop for the Back button. */
export function go(change: Place, how: 'push' | 'replace' = 'push'): void {
  const { trace } = place.value
  history[`${how}State`](null, '', hrefWith(change))
  place.value = read()
  if (place.value.trace !== trace) scrollTo(0, 0)
}

export const toRun = (trace: string | undefined, finding?: string): Place => ({ trace, finding, span: undefined })
export const TO_OVERVIEW = toRun(undefined)
