import { UserError } from '../../support/errors.ts'
import type { Store } from '../index.ts'

const MATCHES_LISTED = 5

export function noSuchTrace(store: Store, id: string): UserError {
  return new UserError(`There is no trace ${id} in ${store.location}. "spanwatch findings" lists some.`)
}

/** The id of the one stored trace that begins with what the user typed. */
export async function findTrace(store: Store, given: string): Promise<string> {
  const prefix = given.trim().toLowerCase().replace(/^0x|-/g, '')
  if (!/^[0-9a-f]{1,32}$/.test(prefix))
    throw new UserError(`"${given}" is not a trace id: that is 32 hex digits, or the first few.`)
  // A trace has its summary a moment after its spans.
  if ((await store.records.idsOf([prefix])).size > 0) return prefix
  const matches = await store.traces.list({ traceIdPrefix: prefix, limit: MATCHES_LISTED })
  const [id, ...others] = matches.map(({ trace_id }) => trace_id)
  if (id === undefined) throw noSuchTrace(store, prefix)
  if (others.length > 0)
    throw new UserError(`Several traces begin with ${prefix}. Give more of the id:\n${[id, ...others].join('\n')}`)
  return id
}
