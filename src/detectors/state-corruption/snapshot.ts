import type { JsonObject } from '../../support/json/values.ts'
import { isObject } from '../../support/json/values.ts'
import type { Options } from './options.ts'

export interface Field {
  /** Dotted, without wrappers or list indices. */
  readonly path: string
  readonly name: string
  /** The path of the object that holds it; empty at the top. */
  readonly parent: string
  readonly value: unknown
  readonly siblings: JsonObject
}

/** One state, flattened. */
export interface Snapshot {
  /** Those outside lists, which can be followed from state to state. Objects are fields too. */
  readonly fields: ReadonlyMap<string, Field>
  /** Those in the objects of lists, whose places shift. */
  readonly listed: readonly Field[]
  /** False where it was too large to read in full. */
  readonly isWhole: boolean
}

export const MAX_FIELDS = 5000
const MAX_DEPTH = 16
/** A list such as `messages` grows with the run. Its new items are at its end. */
const LAST_ITEMS = 100

export function matchesField(path: string, pattern: string): boolean {
  return path === pattern || path.endsWith(`.${pattern}`)
}

/** A list of one object, as n8n passes between nodes, is that object. Other values get a name to go by. */
export function asObject(state: unknown): JsonObject {
  const only = Array.isArray(state) && state.length === 1 ? state[0] : state
  if (isObject(only)) return only
  return Array.isArray(state) ? { items: state } : { value: state }
}

export function snapshotOf(state: JsonObject, options: Pick<Options, 'wrappers' | 'ignore_fields'>): Snapshot {
  const fields = new Map<string, Field>()
  const listed: Field[] = []
  let isWhole = true

  function visit(siblings: JsonObject, parent: string, depth: number, isListed: boolean): void {
    for (const [name, value] of Object.entries(siblings)) {
      const path = parent === '' ? name : `${parent}.${name}`
      if (options.ignore_fields.some((pattern) => matchesField(path, pattern))) continue
      if ((isListed ? listed.length : fields.size) >= MAX_FIELDS) {
        isWhole &&= isListed
        return
      }
      const field = { path, name, parent, value, siblings }
      if (isListed) listed.push(field)
      else fields.set(path, field)
      if (depth >= MAX_DEPTH) continue
      if (isObject(value)) {
        visit(value, parent === '' && isWrapper(name, value, siblings) ? '' : path, depth + 1, isListed)
      } else if (Array.isArray(value)) {
        for (const item of value.slice(-LAST_ITEMS)) if (isObject(item)) visit(item, path, depth + 1, true)
      }
    }
  }

  function isWrapper(name: string, inner: JsonObject, outer: JsonObject): boolean {
    const clashes = (key: string): boolean => Object.hasOwn(outer, key) || fields.has(key)
    return options.wrappers.includes(name) && !Object.keys(inner).some(clashes)
  }

  visit(state, '', 0, false)
  return { fields, listed, isWhole }
}
