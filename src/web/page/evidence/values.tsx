import type { VNode } from 'preact'
import type { Json } from '../../../detectors/incident.ts'
import { dollars, words } from '../format.ts'

export type Fields = { readonly [key: string]: Json | undefined }

const numbers = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 9 })

export const isList = (value: Json | undefined): value is readonly Json[] => Array.isArray(value)
export const isFields = (value: Json | undefined): value is Fields =>
  typeof value === 'object' && value !== null && !isList(value)
export const formatNumber = (value: number): string => numbers.format(value)

/** The strings among these values, and in those that are lists. */
export function stringsOf(...values: (Json | undefined)[]): string[] {
  return values
    .flatMap<Json | undefined>((value) => (isList(value) ? value : [value]))
    .filter((value) => typeof value === 'string')
}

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
