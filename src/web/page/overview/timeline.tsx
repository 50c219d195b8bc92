import type { VNode } from 'preact'
import { SEVERITIES } from '../../../detectors/incident.ts'
import { formatCount, formatUsd } from '../../../support/text.ts'
import type { TimeBucket } from '../../api/overview.ts'
import { dayAndClock, extent } from '../format.ts'
import { Link } from '../parts/link.tsx'
import { Badge, Panel } from '../parts/panel.tsx'

const TICKS = [0, 0.25, 0.5, 0.75]

const totalOf = (bucket: TimeBucket): number => bucket.critical + bucket.warning + bucket.info

function describe(bucket: TimeBucket): string {
  const counts = SEVERITIES.toReversed()
    .filter((level) => bucket[level] > 0)
    .map((level) => `${formatCount(bucket[level])} ${level}`)
  const wasted = bucket.wasted_usd > 0 ? [`${formatUsd(bucket.wasted_usd)} wasted`] : []
  return `${dayAndClock(bucket.since)}: ${[...counts, ...wasted].join(', ')}`
}

function Bar({ bucket, top }: { bucket: TimeBucket; top: number }): VNode {
  if (totalOf(bucket) === 0) return <span />
  return (
    <Link
      to={{ since: bucket.since, until: bucket.until }}
      title={describe(bucket)}
      aria-label={describe(bucket)}
      tabIndex={-1}
    >
      {SEVERITIES.filter((level) => bucket[level] > 0).map((level) => (
        <i key={level} class={level} style={{ height: extent(bucket[level] / top) }} />
      ))}
    </Link>
  )
}

export function Timeline({ buckets }: { buckets: readonly TimeBucket[] }): VNode {
  const top = Math.max(1, ...buckets.map(totalOf))
  const ticks = TICKS.flatMap((share) => buckets[Math.floor(share * buckets.length)] ?? [])
  const legend = SEVERITIES.toReversed().map((level) => <Badge key={level} severity={level} />)
  return (
    <Panel title="Findings over time" aside={legend}>
      <div class="timeline">
        <div class="scale">
          <span>{formatCount(top)}</span>
          <span>0</span>
        </div>
        <div class="bars">
          {buckets.map((bucket) => (
            <Bar key={bucket.since} bucket={bucket} top={top} />
          ))}
        </div>
        <div class="ticks">
          {ticks.map(({ since }, at) => (
            <span key={at}>{dayAndClock(since)}</span>
          ))}
        </div>
      </div>
    </Panel>
  )
}
