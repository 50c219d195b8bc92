import { nameWords, wordSet } from '../../text/words.ts'
import { numberOf } from './bounds.ts'
import { type Fault, quoted, shown } from './fault.ts'
import type { Relation } from './options.ts'
import { type Field, matchesField, type Snapshot } from './snapshot.ts'

/** For a word in a field's name, the words that name the field which must not be less. */
const COUNTERPARTS = new Map([
  ['start', ['end', 'finish', 'stop']],
  ['starts', ['ends']],
  ['begin', ['end']],
  ['started', ['ended', 'finished', 'completed']],
  ['created', ['updated', 'modified']],
  ['checkin', ['checkout']],
  ['in', ['out']],
  ['from', ['to', 'until']],
  ['min', ['max']],
  ['minimum', ['maximum']],
])
const LIMITS = wordSet('min minimum')
/** These pair up only as dates: `tokens_in` may well be over `tokens_out`. */
const DATES_ONLY = wordSet('in from')
/** Numbers that a start and an end must keep in order. A starting balance may be over the ending one. */
const POSITIONS = wordSet('time date at ts timestamp year ms ns index idx offset line page pos position')
/** "Not yet" and "no limit". */
const UNSET = [0, -1]
const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)(Z|[+-]\d\d:\d\d)?)?$/

const HOLDS: Record<Relation['must_be'], (difference: number) => boolean> = {
  '<': (difference) => difference < 0,
  '<=': (difference) => difference <= 0,
  '==': (difference) => difference === 0,
  '!=': (difference) => difference !== 0,
  '>=': (difference) => difference >= 0,
  '>': (difference) => difference > 0,
}

export function relationFault(field: Field, state: Snapshot, relations: readonly Relation[]): Fault | undefined {
  for (const relation of [...relations.filter((own) => matchesField(field.path, own.field)), ...impliedBy(field)]) {
    const { other, must_be } = relation
    const otherValue = Object.hasOwn(field.siblings, other) ? field.siblings[other] : state.fields.get(other)?.value
    const difference = compare(field.value, otherValue, must_be)
    if (difference === undefined || HOLDS[must_be](difference)) continue
    return {
      kind: 'cross_field',
      path: field.path,
      what: `is ${quoted(field.value)}, and must be ${must_be} ${other}, which is ${quoted(otherValue)}`,
      evidence: { value: shown(field.value), must_be, other, other_value: shown(otherValue) },
    }
  }
  return undefined
}

/** The rules that this field's name implies: `start_date` goes with `end_date`. */
function impliedBy({ name, value, siblings }: Field): Relation[] {
  const words = nameWords(name)
  const at = words.findIndex((word) => COUNTERPARTS.has(word))
  const word = words[at]
  if (word === undefined) return []
  const isNumber = numberOf(value) !== undefined
  const isPosition = !DATES_ONLY.has(word) && words.every((other) => other === word || POSITIONS.has(other))
  if (isNumber && !isPosition && !LIMITS.has(word)) return []
  const counterparts = (COUNTERPARTS.get(word) ?? []).flatMap((other) => spellings(name, word, other))
  return counterparts
    .filter((other) => Object.hasOwn(siblings, other) && !UNSET.includes(numberOf(siblings[other]) ?? Number.NaN))
    .map((other) => ({ field: name, must_be: '<=', other }))
}

/** The name with one word exchanged, in the case that the word was written in. */
function spellings(name: string, word: string, other: string): string[] {
  const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1)
  const cases = [(text: string) => text, capitalised, (text: string) => text.toUpperCase()]
  return cases.map((write) => name.replace(write(word), write(other))).filter((spelling) => spelling !== name)
}

/** Below zero where `a` is less. Undefined where the two cannot be compared. */
function compare(a: unknown, b: unknown, relation: Relation['must_be']): number | undefined {
  const [first, second] = [numberOf(a), numberOf(b)]
  if (first !== undefined && second !== undefined) return first - second
  const dates = typeof a === 'string' && typeof b === 'string' ? compareDates(a, b) : undefined
  if (dates !== undefined || (relation !== '==' && relation !== '!=')) return dates
  const isScalar = (value: unknown): boolean => value !== undefined && typeof value !== 'object'
  return isScalar(a) && isScalar(b) ? Number(a !== b) : undefined
}

function compareDates(a: string, b: string): number | undefined {
  const [, dayA, timeA, zoneA] = ISO_DATE.exec(a) ?? []
  const [, dayB, timeB, zoneB] = ISO_DATE.exec(b) ?? []
  if (dayA === undefined || dayB === undefined) return undefined
  const byDay = timeA === undefined || timeB === undefined
  if (!byDay && (zoneA === undefined) !== (zoneB === undefined)) return undefined
  // Two times with no zone are read alike, and never in this machine's zone.
  const difference = byDay
    ? Date.parse(dayA) - Date.parse(dayB)
    : Date.parse(`${dayA}T${timeA}${zoneA ?? 'Z'}`) - Date.parse(`${dayB}T${timeB}${zoneB ?? 'Z'}`)
  return Number.isNaN(difference) ? undefined : difference
}
