import { isObject } from '../../support/json/values.ts'
import { hasWord, nameWords, wordSet } from '../../text/words.ts'
import { type Fault, quoted, shown } from './fault.ts'
import type { Options } from './options.ts'
import type { Field, Snapshot } from './snapshot.ts'

/** Fields that are set for a moment, and cleared as a matter of course. */
const TRANSIENT = wordSet(`error errors err exception warning pending current active next last previous prev temp tmp
  scratch scratchpad cache cached draft lock cursor retry interrupt awaiting feedback selected`)
/** Slots that hold whatever the latest step produced. */
const ANY_TYPE = wordSet(`result results output outputs input inputs response value content data payload body args
  arguments params observation outcome answer action call`)
const ID_LIKE = /\d/

export interface Change {
  readonly before: Snapshot
  readonly after: Snapshot
  /** A graph node's update. A reducer may merge it or append it, so its shape says little. */
  readonly isPartial: boolean
  /** A new trace may start from a fresh state. */
  readonly isNewTrace: boolean
}

/** Compares each state with the one before. */
export class ChangeCheck {
  /** Each field's last value other than null. */
  private readonly lastValues = new Map<string, unknown>()
  private readonly nullable = new Set<string>()

  constructor(private readonly options: Options) {}

  faultsOf(change: Change): Fault[] {
    const faults = this.missing(change)
    for (const field of change.after.fields.values()) {
      const fault = field.value === null ? this.nullified(field, change) : this.drifted(field, change)
      if (fault !== undefined) faults.push(fault)
      if (field.value === null) this.nullable.add(field.path)
      else this.lastValues.set(field.path, field.value)
    }
    return faults
  }

  private nullified({ path }: Field, change: Change): Fault | undefined {
    const before = change.before.fields.get(path)?.value
    if (isEmpty(before) || hasWord(path, TRANSIENT)) return undefined
    return {
      kind: 'nullification',
      path,
      what: `turned null, from ${quoted(before)}`,
      evidence: { before: shown(before), after: null },
      isWeak: change.isNewTrace || this.nullable.has(path) || isSlot(path),
    }
  }

  private drifted({ path, value }: Field, change: Change): Fault | undefined {
    const before = this.lastValues.get(path)
    if (before === undefined || !change.before.fields.has(path)) return undefined
    const types = [typeOf(before), typeOf(value)]
    if (types[0] === types[1] || types.includes('boolean')) return undefined
    // An empty text is a common stand-in for a value that is yet to come.
    if (before === '' || (change.isPartial && types.includes('list'))) return undefined
    return {
      kind: 'type_drift',
      path,
      what: `changed from ${types[0]} to ${types[1]} (${quoted(before)} to ${quoted(value)})`,
      evidence: { before: shown(before), after: shown(value), type_before: types[0], type_after: types[1] },
      isWeak: isSlot(path) || hasWord(path, TRANSIENT),
    }
  }

  private missing(change: Change): Fault[] {
    const { before, after } = change
    if (change.isPartial || !after.isWhole) return []
    const leaves = [...before.fields.values()].filter((field) => !isObject(field.value))
    const gone = leaves.filter((field) => isLost(field, change))
    if (gone.length < this.options.missing_fields) return []
    // With more that is new than is kept, this is more likely another object than a damaged one.
    const kept = [...after.fields.keys()].filter((path) => before.fields.has(path)).length
    const added = [...after.fields.values()].filter(({ path, value }) => !before.fields.has(path) && !isEmpty(value))
    const isOtherObject = added.length > kept
    const isEmptied = ({ parent }: Field): boolean =>
      after.fields.has(parent) && isEmpty(after.fields.get(parent)?.value)
    const firm = gone.filter((field) => !isEmptied(field) && !isSlot(field.parent))
    const isWeak = change.isNewTrace || isOtherObject || firm.length < this.options.missing_fields
    return gone.map(({ path, value }) => ({
      kind: 'missing_fields',
      path,
      what: 'vanished',
      evidence: { before: shown(value) },
      isWeak,
    }))
  }
}

function isLost(field: Field, { before, after }: Change): boolean {
  if (after.fields.has(field.path) || field.value === null || hasWord(field.path, TRANSIENT)) return false
  let top = field
  for (let holder = before.fields.get(top.parent); holder?.path; holder = before.fields.get(top.parent)) {
    const now = after.fields.get(holder.path)
    // A holder that turned null or changed type is reported for itself. A map keyed by ids loses entries in use.
    if (now !== undefined) return isObject(now.value) && !ID_LIKE.test(top.name)
    top = holder
  }
  return true
}

function isSlot(path: string): boolean {
  return path.split('.').some((name) => ANY_TYPE.has(nameWords(name).at(-1) ?? ''))
}

function isEmpty(value: unknown): boolean {
  if (typeof value === 'object' && value !== null) return Object.keys(value).length === 0
  return value === undefined || value === null || value === '' || value === false
}

function typeOf(value: unknown): string {
  if (Array.isArray(value)) return 'list'
  return typeof value === 'string' ? 'text' : typeof value
}
