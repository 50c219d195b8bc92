import type { FindingTotals } from '../../store/overviews.ts'
import { formatUsd } from '../../support/text.ts'
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../support/time.ts'

const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 })
const clock = new Intl.DateTimeFormat(undefined, { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' })
const day = new Intl.DateTimeFormat(undefined, { month: 'short', day: 'numeric' })
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'medium', hourCycle: 'h23' })

const SHORT_ID_LENGTH = 8

export const UNKNOWN = '–'

export const shortCount = (count: number | null): string => (count === null ? UNKNOWN : compact.format(count))
export const dollars = (usd: number | null): string => (usd === null ? UNKNOWN : formatUsd(usd))
/** Rounded down, as findings do: 100% means full. */
export const percent = (share: number): string => `${Math.floor(share * 100)}%`
/** For a length in CSS. */
export const extent = (share: number): string => `${share * 100}%`
export const words = (key: string): string => key.replaceAll('_', ' ')
export const exactTime = (time: string): string => exact.format(new Date(time))
export const dayAndClock = (time: string): string => `${day.format(new Date(time))} ${clock.format(new Date(time))}`
export const whose = (service: string, agent: string | null): string => (agent ? `${service} › ${agent}` : service)

export const shortId = (id: string): string => id.slice(0, SHORT_ID_LENGTH)
/** A dimension's value. That of `prompt` is a digest. */
export const shortValue = (name: string, value: string): string =>
  name === 'prompt' ? shortId(value) : value || 'unknown'

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.round(ms)} ms`
  if (ms < MINUTE_MS) return `${(ms / 1000).toFixed(1)} s`
  if (ms < HOUR_MS) return `${(ms / MINUTE_MS).toFixed(1)} min`
  return `${(ms / HOUR_MS).toFixed(1)} h`
}

export function ago(time: string): string {
  const ms = Date.now() - Date.parse(time)
  if (ms < -MINUTE_MS || ms >= DAY_MS) return dayAndClock(time)
  if (ms < MINUTE_MS) return 'just now'
  return ms < HOUR_MS ? `${Math.floor(ms / MINUTE_MS)} min ago` : `${Math.floor(ms / HOUR_MS)} h ago`
}

type Waste = Pick<FindingTotals, 'wasted_usd' | 'wasted_tokens' | 'unpriced' | 'estimated'>

/** In dollars where they are known, and never as zero where they are not. */
export function waste({ wasted_usd: usd, wasted_tokens: tokens, unpriced, estimated }: Waste): string {
  const about = estimated > 0 ? '≈ ' : ''
  if (usd > 0) return `${unpriced > 0 ? '≥ ' : about}${formatUsd(usd)}`
  return tokens > 0 ? `${about}${shortCount(tokens)} tokens` : UNKNOWN
}
