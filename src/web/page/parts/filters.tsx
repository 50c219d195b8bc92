import type { VNode } from 'preact'
import { SEVERITIES } from '../../../detectors/incident.ts'
import type { Choices } from '../../../store/run-list.ts'
import { MINUTE_MS, parseMoment } from '../../../support/time.ts'
import type { About } from '../../api/about.ts'
import { shortValue } from '../format.ts'
import { ALL_TIME, DIMENSION_PREFIX, defaultRange, useFiltered, withoutFilters } from '../state/filters.ts'
import { go, type Place, place } from '../state/place.ts'
import { Link } from './link.tsx'

const RANGES = ['15m', '1h', '24h', '7d', '30d', ALL_TIME]
const CHOICES_POLL_MS = 30_000
const TIME_HINT = 'How long ago (90m, 3d), or a time such as 2026-12-01 09:00'

/** What there is to choose from in the time range. Only a service narrows it, so that no menu empties itself. */
export function useChoices(): Choices | undefined {
  const { since = defaultRange(), until, service } = place.value
  return useFiltered<Choices>('choices', { ...withoutFilters(), since, until, service }, CHOICES_POLL_MS).data
}

interface ChoiceProps {
  readonly name: string
  readonly any: string
  readonly options: readonly string[]
  readonly labelOf?: (option: string) => string
}

function Choice({ name, any, options, labelOf }: ChoiceProps): VNode {
  const value = place.value[name] ?? ''
  return (
    <select
      aria-label={name.replace(DIMENSION_PREFIX, '')}
      class={value && 'set'}
      value={value}
      onChange={(event) => go({ [name]: event.currentTarget.value || undefined })}
    >
      <option value="">{any}</option>
      {[...new Set([...options, value])].filter(Boolean).map((option) => (
        <option key={option} value={option}>
          {labelOf?.(option) ?? option}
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

/** In the reader's time zone, as it can be typed. */
function typedForm(value: string): string {
  const time = /^\d{4}-/.test(value) ? new Date(value) : undefined
  if (!time || Number.isNaN(time.getTime())) return value
  const local = new Date(time.getTime() - time.getTimezoneOffset() * MINUTE_MS)
  return local.toISOString().slice(0, 'YYYY-MM-DDTHH:MM:SS'.length).replace('T', ' ').replace(/:00$/, '')
}

/** The URL keeps a time in UTC, so that a link means the same to everyone. */
function TimeField({
  name,
  label,
  value,
  empty,
}: Record<'label' | 'value' | 'empty', string> & { name: 'since' | 'until' }): VNode {
  const onChange = ({ currentTarget: input }: { currentTarget: HTMLInputElement }): void => {
    const text = input.value.trim()
    const moment = parseMoment(text.replace(/^\d{4}-\d\d-\d\d$/, '$&T00:00'), Date.now())
    input.setCustomValidity(moment || text === '' ? '' : TIME_HINT)
    if (!input.reportValidity()) return
    if (moment) go({ [name]: /^\d{4}-/.test(text) ? moment.toISOString() : text })
    else go({ [name]: name === 'since' ? ALL_TIME : undefined })
  }
  return (
    <input
      key={value}
      class="time"
      aria-label={label}
      title={TIME_HINT}
      placeholder={empty}
      defaultValue={typedForm(value)}
      onChange={onChange}
    />
  )
}

/** `except` names the filters that the view does not take. */
export function Filters({ about, except = [] }: { about: About; except?: readonly string[] }): VNode {
  const current = place.value
  const { since = defaultRange(), until, kind, subject, dismissed } = current
  const choices = useChoices()
  const known = new Map(
    Object.entries(choices?.dimensions ?? {}).map(([name, values]) => [DIMENSION_PREFIX + name, values]),
  )
  const dimensionKeys = [...new Set([...known.keys(), ...Object.keys(current)])].filter(
    (key) => key.startsWith(DIMENSION_PREFIX) && (current[key] !== undefined || (known.get(key)?.length ?? 0) > 1),
  )
  const takes = (key: string): boolean => !except.includes(key)
  return (
    <search class="filters">
      <nav class="segments" aria-label="Time range">
        {RANGES.map((range) => (
          <Link
            key={range}
            to={{ since: range, until: undefined }}
            class="button"
            aria-current={range === since && !until}
          >
            {range}
          </Link>
        ))}
      </nav>
      <span class="range dim">
        <TimeField name="since" label="From" value={since === ALL_TIME ? '' : since} empty="the start" />
        to
        <TimeField name="until" label="Until" value={until ?? ''} empty="now" />
      </span>
      <Choice
        name="severity"
        any={takes('detector') ? 'Any severity' : 'Warning or worse'}
        options={SEVERITIES.slice(takes('detector') ? 1 : 2)}
        labelOf={(level) => (level === 'critical' ? level : `${level} or worse`)}
      />
      {takes('service') && <Choice name="service" any="All services" options={choices?.services ?? []} />}
      {takes('agent') && <Choice name="agent" any="All agents" options={choices?.agents ?? []} />}
      {takes('detector') && (
        <Choice name="detector" any="All detectors" options={about.detectors.map(({ name }) => name)} />
      )}
      {dimensionKeys.filter(takes).map((key) => {
        const name = key.slice(DIMENSION_PREFIX.length)
        if (current[key] === '') return <Chip key={key} label={`no ${name}`} clears={{ [key]: undefined }} />
        return (
          <Choice
            key={key}
            name={key}
            any={`Any ${name}`}
            options={known.get(key) ?? []}
            labelOf={(value) => `${name} ${shortValue(name, value)}`}
          />
        )
      })}
      {takes('kind') && kind !== undefined && <Chip label={`kind: ${kind}`} clears={{ kind: undefined }} />}
      {takes('subject') && subject !== undefined && (
        <Chip label={`about: ${subject || 'nothing named'}`} clears={{ subject: undefined }} />
      )}
      {takes('dismissed') && (
        <label>
          <input
            type="checkbox"
            checked={dismissed === 'true'}
            onChange={(event) => go({ dismissed: event.currentTarget.checked ? 'true' : undefined })}
          />
          Show wrong and muted
        </label>
      )}
    </search>
  )
}
