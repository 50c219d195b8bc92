import type { Detector } from '../../detectors/detector.ts'
import { loop } from '../../detectors/loop/index.ts'
import { promptInjection } from '../../detectors/prompt-injection/index.ts'
import type { FindingFilter, Store } from '../../store/index.ts'
import type { Buckets, FindingTotals, Problem, TraceTotals } from '../../store/overviews.ts'
import { MINUTE_MS } from '../../support/time.ts'

export interface TimeBucket extends Pick<FindingTotals, 'critical' | 'warning' | 'info' | 'wasted_usd'> {
  readonly since: string
  readonly until: string
}

export interface Overview {
  /** When the newest stored trace began, whatever the filter. Null while there is none. */
  readonly latest_trace_time: string | null
  readonly traces: TraceTotals
  readonly findings: FindingTotals
  readonly timeline: readonly TimeBucket[]
  readonly problems: readonly Problem[]
  readonly agents: readonly (FindingTotals & { readonly service: string; readonly agent: string | null })[]
  readonly tools: readonly (FindingTotals & { readonly subject: string })[]
}

const DAY_MINUTES = 1440
const BUCKET_WIDTHS_MS = [1 / 60, 1 / 12, 1 / 4, 1, 5, 15, 30, 60, 180, 360, 720, DAY_MINUTES].map((minutes) =>
  Math.round(minutes * MINUTE_MS),
)
const MAX_BUCKETS = 60
const PROBLEMS_LISTED = 100
const WORST_LISTED = 6

const kindsOf = ({ name, kinds }: Detector): string[] => Object.keys(kinds).map((kind) => `${name}/${kind}`)

/** The kinds of finding whose subject is a tool. */
const ABOUT_TOOLS = [
  ...kindsOf(loop).filter((kind) => kind !== 'loop/delegation'),
  ...kindsOf(promptInjection),
  'persona_drift/action',
]

function bucketsFor(sinceMs: number, untilMs: number): Buckets {
  const least = (untilMs - sinceMs) / MAX_BUCKETS
  const dayMs = DAY_MINUTES * MINUTE_MS
  const widthMs = BUCKET_WIDTHS_MS.find((width) => width >= least) ?? Math.ceil(least / dayMs) * dayMs
  const startMs = Math.floor(sinceMs / widthMs) * widthMs
  return { startMs, widthMs, count: Math.max(1, Math.ceil((untilMs - startMs) / widthMs)) }
}

async function timelineOf(store: Store, filter: FindingFilter, firstTime: string | undefined): Promise<TimeBucket[]> {
  const untilMs = new Date(filter.until ?? Date.now()).getTime()
  const sinceMs = new Date(filter.since ?? firstTime ?? untilMs).getTime()
  const buckets = bucketsFor(Math.max(0, Math.min(sinceMs, untilMs - MINUTE_MS)), untilMs)
  const filled = new Map((await store.overviews.timeline(filter, buckets)).map((row) => [row.bucket, row]))
  const startOf = (bucket: number) => new Date(buckets.startMs + bucket * buckets.widthMs).toISOString()
  return Array.from({ length: buckets.count }, (_, bucket) => {
    const { critical = 0, warning = 0, info = 0, wasted_usd = 0 } = filled.get(bucket) ?? {}
    return { since: startOf(bucket), until: startOf(bucket + 1), critical, warning, info, wasted_usd }
  })
}

/** Its queries take turns, so that ingest always has a reader left. */
export async function overviewOf(store: Store, filter: FindingFilter): Promise<Overview> {
  const { overviews } = store
  const extent = await overviews.extent()
  return {
    latest_trace_time: extent?.last ?? null,
    traces: await overviews.traceTotals(filter),
    findings: await overviews.totals(filter),
    timeline: await timelineOf(store, filter, extent?.first),
    problems: await overviews.problems(filter, PROBLEMS_LISTED),
    agents: await overviews.agents(filter, WORST_LISTED),
    tools: await overviews.subjects(filter, ABOUT_TOOLS, WORST_LISTED),
  }
}
