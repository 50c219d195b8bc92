import type { VNode } from 'preact'
import type { Comparison } from '../../../offline/compare/index.ts'
import { INTERVALS, setsOf, verdictOf } from '../../../offline/compare/wording.ts'
import type { Side } from '../../../store/comparisons.ts'
import type { Choices } from '../../../store/run-list.ts'
import { MINUTE_MS } from '../../../support/time.ts'
import type { About } from '../../api/about.ts'
import { shortValue } from '../format.ts'
import { Filters, useChoices } from '../parts/filters.tsx'
import { Failure, Pending } from '../parts/panel.tsx'
import { Prose } from '../parts/prose.tsx'
import { DIMENSION_PREFIX, useFiltered } from '../state/filters.ts'
import { go, place } from '../state/place.ts'
import { useTitle } from '../state/title.ts'
import { Differences } from './differences.tsx'
import { Measures, Rates } from './rates.tsx'

type Sets = Readonly<Record<Side | 'by', string>>

/** The filters that are about findings. A comparison is of all of them. */
const OF_FINDINGS = ['detector', 'kind', 'subject', 'dismissed']

const filterOn = (by: string): string => (by === 'service' || by === 'agent' ? by : DIMENSION_PREFIX + by)

/** What runs can be told apart by, each with its values. Versions come first. */
function separatorsIn({ dimensions, services, agents }: Choices): Map<string, readonly string[]> {
  const all = Object.entries({ version: [], ...dimensions, service: services, agent: agents })
  return new Map(all.filter(([, values]) => values.length > 1))
}

function Picker(props: { name: keyof Sets; label: string; sets: Sets; options: readonly string[] }): VNode {
  const { name, label, sets, options } = props
  const choose = (value: string) =>
    go(name === 'by' ? { by: value, base: undefined, head: undefined } : { ...sets, [name]: value })
  return (
    <label>
      {label}
      <select value={sets[name]} onChange={(event) => choose(event.currentTarget.value)}>
        {[...new Set([...options, sets[name]])].map((option) => (
          <option key={option} value={option}>
            {name === 'by' ? option : shortValue(sets.by, option)}
          </option>
        ))}
      </select>
    </label>
  )
}

function Result({ sets }: { sets: Sets }): VNode {
  const unused = Object.fromEntries([...OF_FINDINGS, filterOn(sets.by)].map((key) => [key, undefined]))
  const { data, error, isStale } = useFiltered<Comparison>('compare', { ...unused, ...sets }, MINUTE_MS)
  if (!data || (isStale && error)) return <Pending error={error} />
  return (
    <div class="stack" aria-busy={isStale}>
      <Failure error={error} />
      <div class={data.has_risen ? 'notice failure' : 'notice'}>
        <h2>{verdictOf(data)}</h2>
        {setsOf(data, (value) => shortValue(sets.by, value))} {INTERVALS}
        {data.unjudged.map((why) => (
          <p key={why}>
            <Prose text={why} />
          </p>
        ))}
      </div>
      <Rates rates={data.rates} />
      <div class="columns">
        <Differences comparison={data} />
        <Measures measures={data.measures} />
      </div>
    </div>
  )
}

/** By default, of the two versions that came last. */
export function CompareView({ about }: { about: About }): VNode {
  const choices = useChoices()
  const separators = choices ? separatorsIn(choices) : new Map<string, readonly string[]>()
  const { by = [...separators.keys()][0] ?? 'version' } = place.value
  const values = separators.get(by) ?? []
  const { head = values[0] } = place.value
  const { base = values.find((value) => value !== head) } = place.value
  const sets = base === undefined || head === undefined ? undefined : { by, base, head }
  useTitle('Compare')
  return (
    <div class="stack">
      <h1 class="unseen">Compare</h1>
      <Filters about={about} except={[...OF_FINDINGS, filterOn(by)]} />
      {!sets && !choices && <Pending error={undefined} />}
      {!sets && choices && (
        <p class="notice">
          These runs have no two versions to compare. Set <code>service.version</code> on your agent's resource, or
          widen the filters.
        </p>
      )}
      {sets && (
        <>
          <div class="filters sets">
            <Picker name="by" label="Compare by" sets={sets} options={[...separators.keys()]} />
            <Picker name="base" label="Base" sets={sets} options={values} />
            <Picker name="head" label="Head" sets={sets} options={values} />
          </div>
          <Result sets={sets} />
        </>
      )}
    </div>
  )
}
