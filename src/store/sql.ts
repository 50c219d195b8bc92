import { digest } from '../support/hash.ts'
import { NS_PER_MS } from '../support/time.ts'

/** The last moment that ClickHouse's DateTime64(9) can hold. */
export const MAX_TIME_NS = 2n ** 63n - 1n
const MAX_TIME_MS = Number(MAX_TIME_NS / NS_PER_MS)
export const IDS_PER_QUERY = 1000
/** A statement may hold a list three times, and ClickHouse parses 256 KB by default. */
const LIST_BYTES = 64 * 1024
/** A longer text is compared by its digest. */
const LONGEST_LITERAL = 1024
/** For a query that reads a few blocks, where starting threads takes more CPU time than the reading. */
export const ON_ONE_THREAD = 'SETTINGS max_threads = 1'

/** A moment: milliseconds since 1970, a Date, or ISO 8601 text. */
export type Moment = number | Date | string

/** A string literal. Used in place of query parameters, which travel in the URL and run one at a time in process. */
export function quote(text: string): string {
  return `'${text.toWellFormed().replace(/[\\']/g, '\\$&').replaceAll('\0', '\\0')}'`
}

export function quoteList(texts: readonly string[]): string {
  return `(${texts.map(quote).join(',')})`
}

export function identifier(name: string): string {
  return `\`${name.replace(/[\\`]/g, '\\$&')}\``
}

export function integer(value: number): string {
  if (!Number.isSafeInteger(value) || value < 0) throw new RangeError(`Expected a whole number, got ${value}`)
  return String(value)
}

/** The text that a DateTime64(3, 'UTC') column reads. Moments that it cannot hold are clamped. */
export function timeText(moment: Moment): string {
  const milliseconds = typeof moment === 'number' ? moment : new Date(moment).getTime()
  const clamped = Math.min(Math.max(milliseconds, 0), MAX_TIME_MS)
  return new Date(clamped).toISOString().slice(0, -1).replace('T', ' ')
}

export function timeLiteral(moment: Moment): string {
  return `toDateTime64('${timeText(moment)}', 3, 'UTC')`
}

export function clampNs(timeNs: bigint): bigint {
  if (timeNs < 0n) return 0n
  return timeNs > MAX_TIME_NS ? MAX_TIME_NS : timeNs
}

/** Joins the conditions that are given. */
export function allOf(...conditions: readonly (string | undefined)[]): string {
  return conditions.filter((condition) => condition !== undefined).join(' AND ') || 'true'
}

/** As `digest`, in SQL. */
export function digestSql(expression: string): string {
  return `lower(hex(substring(SHA256(${expression}), 1, 16)))`
}

/** Conditions that together match these texts, whatever their number and length. Each fits in one statement. */
export function amongTexts(column: string, texts: Iterable<string>): string[] {
  const all = [...texts]
  const digests = all.filter(({ length }) => length > LONGEST_LITERAL).map((text) => digest(text.toWellFormed()))
  return [
    ...idLists(all.filter(({ length }) => length <= LONGEST_LITERAL)).map((list) => `${column} IN ${list}`),
    ...idLists(digests).map((list) => `${digestSql(column)} IN ${list}`),
  ]
}

export function equals(column: string, value: string | undefined): string | undefined {
  if (value === undefined) return undefined
  return value.length > LONGEST_LITERAL ? amongTexts(column, [value])[0] : `${column} = ${quote(value)}`
}

export function hasPrefix(column: string, prefix: string | undefined): string | undefined {
  return prefix === undefined ? undefined : `startsWith(${column}, ${quote(prefix)})`
}

/** From `since`, inclusive, to `until`, exclusive. */
export interface TimeRange {
  readonly since?: Moment
  readonly until?: Moment
}

export function within(column: string, { since, until }: TimeRange): string {
  return allOf(
    since === undefined ? undefined : `${column} >= ${timeLiteral(since)}`,
    until === undefined ? undefined : `${column} < ${timeLiteral(until)}`,
  )
}

/** Lists for `IN`, each short enough for one statement. For text that a sender chose, use `amongTexts`. */
export function idLists(ids: Iterable<string>): string[] {
  const lists: string[][] = []
  let bytes = 0
  for (const literal of [...new Set(ids)].map(quote)) {
    bytes += Buffer.byteLength(literal)
    const last = lists.at(-1)
    if (last && last.length < IDS_PER_QUERY && bytes <= LIST_BYTES) last.push(literal)
    else {
      lists.push([literal])
      bytes = Buffer.byteLength(literal)
    }
  }
  return lists.map((literals) => `(${literals.join(',')})`)
}

/** Token counts come from spans, so one may be a fraction or beyond 64 bits, which would fail its whole insert. */
export function storableCount(count: number | null): number | null {
  if (count === null || !Number.isFinite(count)) return null
  return Math.max(Math.min(Math.round(count), Number.MAX_SAFE_INTEGER), Number.MIN_SAFE_INTEGER)
}
