import { NS_PER_MS } from '../support/time.ts'

/** The last moment that ClickHouse's DateTime64(9) can hold. */
export const MAX_TIME_NS = 2n ** 63n - 1n
const MAX_TIME_MS = Number(MAX_TIME_NS / NS_PER_MS)
/** Keeps a statement well under the 256 KB that ClickHouse parses by default. */
const IDS_PER_QUERY = 1000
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

export function equals(column: string, value: string | undefined): string | undefined {
  return value === undefined ? undefined : `${column} = ${quote(value)}`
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

export function* inChunks<T>(items: readonly T[], size = IDS_PER_QUERY): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size)
}

/** Lists for `IN`, each short enough for one statement. */
export function idLists(ids: Iterable<string>): string[] {
  return [...inChunks([...new Set(ids)])].map(quoteList)
}

/** Token counts come from spans, so one may be a fraction or beyond 64 bits, which would fail its whole insert. */
export function storableCount(count: number | null): number | null {
  if (count === null || !Number.isFinite(count)) return null
  return Math.max(Math.min(Math.round(count), Number.MAX_SAFE_INTEGER), Number.MIN_SAFE_INTEGER)
}
