import type { VNode } from 'preact'
import { SEVERITIES } from '../../../detectors/incident.ts'
import type { TraceTotals } from '../../../store/overviews.ts'
import type { About } from '../../api/about.ts'
import { DAY_MS, dayAndClock, HOUR_MS, MINUTE_MS } from '../format.ts'
import { Link } from '../parts/link.tsx'
import { go, type Place, place, queryOf } from '../state/place.ts'
import { type Resource, useResource } from '../state/resource.ts'

const RANGES = new Map([
  ['15m', 15 * MINUTE_MS],
  ['1h', HOUR_MS],
  ['24h', DAY_MS],
  ['7d', 7 * DAY_MS],
  ['30d', 30 * DAY_MS],
])
const DEFAULT_RANGE = '24h'
const ALL_TIME = 'all'
const POLL_MS = 5000

export const TRACE_FILTERS = ['until', 'severity', 'service', 'agent', 'detector']
export const FINDING_FILTERS = [...TRACE_FILTERS, 'kind', 'subject', 'dismissed']
export const NO_FILTERS: Place = {
  ...Object.fromEntries(FINDING_FILTERS.map((key) => [key, undefined])),
  since: ALL_TIME,
}

/** `since` is a range back from now, `all`, or a time. */
function timeOf(since: string): string | undefined {
  const ms = RANGES.get(since)
  if (ms !== undefined) return new Date(Date.now() - ms).toISOString()
  return since === ALL_TIME ? undefined : since
}

/** A list from the API, narrowed by those of the URL's filters that it takes, and kept up to date. */
export function useFiltered<Data>(route: string, keys: readonly string[], more: Place = {}): Resource<Data> {
  const current = place.value
  const { since = DEFAULT_RANGE } = current
  const filters = { ...Object.fromEntries(keys.map((key) => [key, current[key]])), ...more }
  const resolve = () => route + queryOf({ ...filters, since: timeOf(since) })
  return useResource(route + queryOf({ ...filters, since }), { everyMs: POLL_MS, resolve })
}

function Choice(props: { name: string; any: string; options: readonly string[]; suffix?: string }): VNode {
  const { name, any, options } = props
  const value = place.value[name] ?? ''
  return (
    <select
      aria-label={name}
      class={value && 'set'}
      value={value}
      onChange={(event) => go({ [name]: event.currentTarget.value || undefined })}
    >
      <option value="">{any}</option>
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {option}
          {option !== options.at(-1) && props.suffix}
        </option>
      ))}
    </select>
  )
}

function Chip({ label, clears }: { label: string; clears: Place }): VNode {
  return (
    <Link to={clears} class="button set chip" title="Remove this filter">
      <span class="clip">{label}</span> ×
    </Link>
  )
}

export function Filters({ about, traces }: { about: About; traces: TraceTotals | undefined }): VNode {
  const { since = DEFAULT_RANGE, until, kind, subject, dismissed } = place.value
  const isCustom = !RANGES.has(since) && since !== ALL_TIME
  const shown = (time: string | undefined) => (time && Date.parse(time) >= 0 ? dayAndClock(time) : (time ?? 'now'))
  return (
    <search class="filters">
      <nav class="segments" aria-label="Time range">
        {[...RANGES.keys(), ALL_TIME].map((range) => (
          <Link key={range} to={{ since: range, until: undefined }} class="button" aria-current={range === since}>
            {range}
          </Link>
        ))}
      </nav>
      {isCustom && (
        <Chip label={`${shown(since)} to ${shown(until)}`} clears={{ since: undefined, until: undefined }} />
      )}
      <Choice name="severity" any="Any severity" options={SEVERITIES.slice(1)} suffix=" or worse" />
      <Choice name="service" any="All services" options={traces?.services ?? []} />
      <Choice name="agent" any="All agents" options={traces?.agents ?? []} />
      <Choice name="detector" any="All detectors" options={about.detectors.map(({ name }) => name)} />
      {kind !== undefined && <Chip label={`kind: ${kind}`} clears={{ kind: undefined }} />}
      {subject !== undefined && <Chip label={`about: ${subject}`} clears={{ subject: undefined }} />}
      <label>
        <input
          type="checkbox"
          checked={dismissed === 'true'}
          onChange={(event) => go({ dismissed: event.currentTarget.checked ? 'true' : undefined })}
        />
        Show wrong and muted
      </label>
    </search>
  )
}
