export const NS_PER_MS = 1_000_000n
export const MINUTE_MS = 60_000
export const HOUR_MS = 60 * MINUTE_MS
export const DAY_MS = 24 * HOUR_MS

export function toMs(ns: bigint): number {
  return Number(ns) / 1e6
}

export function toNs(ms: number): bigint {
  return BigInt(Math.round(ms)) * NS_PER_MS
}

export function toIsoTime(ns: bigint): string {
  return new Date(Number(ns / NS_PER_MS)).toISOString()
}

const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS }

/** How long before `nowMs`, such as `30m` or `7d`, or a time in ISO 8601. Undefined for any other text. */
export function parseMoment(text: string, nowMs: number): Date | undefined {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([smhdw])$/.exec(text) ?? []
  const isDate = /^\d{4}-\d\d-\d\d/.test(text)
  const moment = isDate ? new Date(text) : new Date(nowMs - Number(amount) * (UNIT_MS[unit] ?? Number.NaN))
  return Number.isNaN(moment.getTime()) ? undefined : moment
}
