import { signal } from '@preact/signals'
import { useLayoutEffect } from 'preact/hooks'

/** The URL's query, which holds all that says what is shown. The page has no other paths, so it works under any prefix. */
export type Place = Readonly<Record<string, string | undefined>>

/** How far down a view was, and the link that had the focus. */
interface Spot {
  readonly y: number
  readonly href?: string | null
}

export const toRun = (trace: string | undefined, finding?: string): Place => ({ trace, finding, span: undefined })
export const OUT_OF_RUN = toRun(undefined)
const FIRST_PAGE: Place = { page: undefined, as_of: undefined }
const TOP: Spot = { y: 0 }

const read = (): Place => Object.fromEntries(new URLSearchParams(location.search))

export const place = signal(read())
const spots = new Map<string, Spot>()
let destination: Spot | undefined

export function queryOf(values: Place): string {
  const given = Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== undefined)
  return given.length > 0 ? `?${new URLSearchParams(given)}` : ''
}

/** A list that is narrowed or sorted anew starts at its first page. */
export function hrefWith(change: Place): string {
  const keepsList = Object.keys(change).every((key) => key in OUT_OF_RUN || key in FIRST_PAGE)
  return location.pathname + queryOf({ ...place.value, ...(keepsList ? {} : FIRST_PAGE), ...change })
}

const spotKey = (values: Place): string => values.trace ?? queryOf(values)

function arrive(isReturn: boolean): void {
  const [left, reached] = [place.value, read()]
  spots.set(spotKey(left), { y: scrollY, href: document.activeElement?.getAttribute('href') })
  const isElsewhere = ['trace', 'view', 'page'].some((key) => left[key] !== reached[key])
  if (isReturn || (left.trace && !reached.trace)) destination = spots.get(spotKey(reached)) ?? TOP
  else if (isElsewhere) destination = TOP
  place.value = reached
}

history.scrollRestoration = 'manual'
addEventListener('popstate', () => arrive(true))

/** `replace` is for a selection, which is no stop for the Back button. */
export function go(change: Place, how: 'push' | 'replace' = 'push'): void {
  history[`${how}State`](null, '', hrefWith(change))
  arrive(false)
}

/** Once a view is drawn, goes to where the reader left it. */
export function useSpot(): void {
  useLayoutEffect(() => {
    if (!destination) return
    const { y, href } = destination
    destination = undefined
    const rows = [...document.querySelectorAll<HTMLElement>('a[data-row]')]
    rows.find((row) => row.getAttribute('href') === href)?.focus()
    scrollTo(0, y)
  }, [place.value])
}
