import type { VNode } from 'preact'
import type { Fields, Json } from '../../../detectors/evidence.ts'
import { isFields, isList } from '../../../findings/quotes.ts'
import { dollars, words } from '../format.ts'

const numbers = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 9 })

export const formatNumber = (value: number): string => numbers.format(value)

/** Ids say where something is, which the steps show better. */
const isShown = ([key, value]: [string, Json | undefined]): boolean =>
  value !== undefined &&
  value !== null &&
  !/(?:span|trace|call)_ids?$/.test(key) &&
  !(isList(value) && value.length === 0)

function textOf(key: string, value: Json | undefined): string {
  if (typeof value === 'number') return key.endsWith('_usd') ? dollars(value) : formatNumber(value)
  if (typeof value === 'boolean') return value ? 'yes' : 'no'
  if (isList(value)) return value.map((item) => textOf(key, item)).join(', ')
  return typeof value === 'string' ? value : JSON.stringify(value)
}

/** Any evidence at all, as names and values. */
export function Facts({ fields }: { fields: Fields }): VNode | null {
  const shown = Object.entries(fields).filter(isShown)
  if (shown.length === 0) return null
  return (
    <dl class="facts">
      {shown.map(([key, value]) => {
        const items = isList(value) ? value : [value]
        const groups = items.every(isFields) ? items : []
        return (
          <div key={key} class={groups.length > 0 ? 'nested' : undefined}>
            <dt>{words(key.replace(/_usd$/, ''))}</dt>
            <dd>
              {groups.length > 0 ? groups.map((group, at) => <Facts key={at} fields={group} />) : textOf(key, value)}
            </dd>
          </div>
        )
      })}
    </dl>
  )
}
