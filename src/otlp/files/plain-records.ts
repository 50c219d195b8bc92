// For exports whose records are plain JSON, with no types for their attributes and times as text.
import { asText, isObject, type JsonObject } from '../../support/json/values.ts'
import { NS_PER_MS } from '../../support/time.ts'
import { DecodeError } from '../decoding.ts'
import { settleSpanIds } from '../ids.ts'
import { isUnset } from '../json/scalars.ts'
import type { Attributes, AttributeValue, Resource, Scope, Span } from '../types.ts'

const MAX_DEPTH = 32
const ISO_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d:\d\d)(?:\.(\d{1,9}))? ?(Z|[+-]\d\d(?::?\d\d)?)?$/
/** Times since 1970 in seconds, milliseconds, microseconds and nanoseconds have this many digits from 2001 to 2286. */
const EPOCH_TIME = /^[1-9]\d{9}(?:\d{3}){0,3}(?:\.\d{1,9})?$/
const NS_DIGITS = 19

/** From ISO 8601, which is in UTC unless it says otherwise, or from a number since 1970. */
export function timeOf(json: unknown, field: string): bigint {
  const text = typeof json === 'number' || typeof json === 'string' ? String(json) : ''
  if (EPOCH_TIME.test(text)) return BigInt(text.replace('.', '').padEnd(NS_DIGITS, '0').slice(0, NS_DIGITS))
  const [, date, time, fraction = '', zone = 'Z'] = ISO_TIME.exec(text) ?? []
  const ms = Date.parse(`${date}T${time}${zone.length === 3 ? `${zone}:00` : zone}`)
  if (!(ms >= 0)) throw new DecodeError(`${field} must be a time in ISO 8601, such as 2026-12-01T09:00:00Z`)
  return BigInt(ms) * NS_PER_MS + BigInt(fraction.padEnd(9, '0'))
}

/** An object, and a list that holds any, become JSON text. */
export function valueOfPlain(json: unknown): AttributeValue {
  if (typeof json === 'number') return Number.isSafeInteger(json) ? BigInt(json) : json
  if (typeof json === 'boolean') return json
  if (Array.isArray(json) && json.every((item) => typeof item !== 'object')) return json.map(valueOfPlain)
  return asText(json)?.toWellFormed() ?? null
}

/** Nested objects and lists of them become keys such as `a.0.b`, except where `isWhole`. Nulls are left out. */
export function flatAttributes(json: JsonObject, isWhole: (key: string) => boolean = () => false): Attributes {
  const attributes: Attributes = new Map()
  function add(key: string, value: unknown, depth: number): void {
    if (isUnset(value)) return
    const isNested = isObject(value) || (Array.isArray(value) && value.some(isObject))
    if (!isNested || depth === MAX_DEPTH || isWhole(key)) attributes.set(key.toWellFormed(), valueOfPlain(value))
    else for (const [name, inner] of Object.entries(value)) add(`${key}.${name}`, inner, depth + 1)
  }
  for (const [key, value] of Object.entries(json)) add(key, value, 0)
  return attributes
}

export function resourceWith(attributes: Attributes = new Map()): Resource {
  return { attributes, droppedAttributesCount: 0, entityRefs: [], schemaUrl: '' }
}

export function scopeNamed(name = '', version = ''): Scope {
  return { name, version, attributes: new Map(), droppedAttributesCount: 0, schemaUrl: '' }
}

type Essentials = 'traceId' | 'spanId' | 'parentSpanId' | 'name' | 'startNs' | 'endNs' | 'attributes'

export function spanWith(fields: Pick<Span, Essentials> & Partial<Span>): Span {
  return settleSpanIds({
    resource: resourceWith(),
    scope: scopeNamed(),
    traceState: '',
    flags: 0,
    kind: 0,
    droppedAttributesCount: 0,
    events: [],
    droppedEventsCount: 0,
    links: [],
    droppedLinksCount: 0,
    statusCode: 0,
    statusMessage: '',
    ...fields,
  })
}

const PLAIN_ID = /^[\w-]{1,64}$/

/** Says which record a `DecodeError` is about, since one line can hold thousands. */
export function naming<T>(what: string, id: unknown, read: () => T): T {
  try {
    return read()
  } catch (error) {
    const isNamed = error instanceof DecodeError && typeof id === 'string' && PLAIN_ID.test(id)
    throw isNamed ? new DecodeError(`${error.message} (${what} ${id})`) : error
  }
}
