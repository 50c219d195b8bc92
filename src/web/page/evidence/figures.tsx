import type { VNode } from 'preact'
import type { Fields, Json } from '../../../detectors/evidence.ts'
import { isFields, isList } from '../../../findings/quotes.ts'
import { formatCount } from '../../../support/text.ts'
import { dollars, extent, percent, words } from '../format.ts'
import { LineChart } from '../parts/line-chart.tsx'
import { Facts, formatNumber } from './values.tsx'
import type { View } from './view.ts'

const SERIES_KEYS = ['values', 'scores', 'costs_usd']

function seriesOf(evidence: Fields): { key: string; values: (number | null)[] } | undefined {
  for (const key of SERIES_KEYS) {
    const list = evidence[key]
    const values = isList(list) ? list.map((value) => (typeof value === 'number' ? value : null)) : []
    if (values.filter((value) => value !== null).length > 1) return { key, values }
  }
  return undefined
}

export const series: View = {
  shows: [],
  hides: ['over'],
  Component: ({ evidence }) => {
    const { key = '', values = [] } = seriesOf(evidence) ?? {}
    const known = values.filter((value) => value !== null)
    // From zero, so that a plateau looks flat.
    const range = [Math.min(0, ...known), Math.max(0, ...known)] as const
    return (
      <LineChart
        label={words(key)}
        values={values}
        range={range}
        format={key.endsWith('_usd') ? dollars : formatNumber}
      />
    )
  },
}

function Meter({ parts, limit, caption }: { parts: [string, number][]; limit: number; caption: string }): VNode {
  const total = parts.reduce((sum, [, amount]) => sum + amount, 0)
  const whole = Math.max(limit, total)
  return (
    <figure class="meter">
      <figcaption>{caption}</figcaption>
      <div class="track">
        {parts.map(([name, amount]) => (
          <i key={name} title={name} style={{ width: extent(amount / whole) }} />
        ))}
        <b style={{ left: extent(limit / whole) }} />
      </div>
      {parts.length > 1 && (
        <ul>
          {parts.map(([name, amount]) => (
            <li key={name}>
              {words(name)} {formatCount(amount)}
            </li>
          ))}
        </ul>
      )}
    </figure>
  )
}

export const contextUse: View = {
  shows: ['tokens', 'context_window', 'share', 'breakdown'],
  Component: ({ evidence }) => {
    const [tokens, limit] = [Number(evidence.tokens), Number(evidence.context_window)]
    const breakdown = isFields(evidence.breakdown) ? evidence.breakdown : { tokens }
    const parts = Object.entries(breakdown).map(([name, amount]): [string, number] => [name, Number(amount)])
    const caption = `${formatCount(tokens)} of ${formatCount(limit)} tokens (${percent(tokens / limit)})`
    return <Meter parts={parts.filter(([, amount]) => amount > 0)} limit={limit} caption={caption} />
  },
}

export const budget: View = {
  shows: ['spent_usd', 'budget_usd'],
  Component: ({ evidence }) => {
    const [spent, limit] = [Number(evidence.spent_usd), Number(evidence.budget_usd)]
    return (
      <Meter
        parts={[['spent', spent]]}
        limit={limit}
        caption={`${dollars(spent)} spent of a budget of ${dollars(limit)}`}
      />
    )
  },
}

function Literal({ value, absent }: { value: Json | undefined; absent: string }): VNode {
  return value === undefined ? <span class="dim">{absent}</span> : <code>{JSON.stringify(value)}</code>
}

export const changedFields: View = {
  shows: ['fields'],
  Component: ({ evidence: { fields } }) => (
    <table class="changes">
      <thead>
        <tr>
          <th>Field</th>
          <th>Before</th>
          <th>After</th>
          <th>Details</th>
        </tr>
      </thead>
      <tbody>
        {(isList(fields) ? fields : []).filter(isFields).map(({ field, before, after, value, ...rest }, at) => (
          <tr key={at}>
            <td>
              <code>{String(field)}</code>
            </td>
            <td>
              <Literal value={before} absent="–" />
            </td>
            <td class="failed">
              <Literal value={after === undefined ? value : after} absent={before === undefined ? '–' : 'missing'} />
            </td>
            <td>
              <Facts fields={rest} />
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  ),
}
