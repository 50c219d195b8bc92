import type { VNode } from 'preact'
import { describeRate, describeTrend } from '../../../findings/describe.ts'
import type { PatternRates } from '../../../store/trends.ts'
import { formatShare } from '../../../support/text.ts'
import { Link } from '../parts/link.tsx'
import { toView } from '../state/filters.ts'

export function TrendTag({ trend }: Pick<PatternRates, 'trend'>): VNode | null {
  return (
    trend && (
      <span class="tag failed" title={describeTrend(trend)}>
        {[trend.is_new && 'new', trend.is_rising && 'rising'].filter(Boolean).join(', ')}
      </span>
    )
  )
}

/** The share of each version's runs that have the pattern. Each leads to its comparison with the one before. */
export function VersionRates({ rates: { versions, run_services: services } }: { rates: PatternRates }): VNode | null {
  if (versions.length < 2) return null
  const service = services.length === 1 ? services[0] : undefined
  return (
    <span class="versions">
      {versions.map(({ version, ...count }, at) => {
        const [base, head] = versions.slice(Math.max(0, at - 1)).map((each) => each.version)
        return (
          <Link
            key={version}
            to={{
              ...toView('compare'),
              service,
              by: 'version',
              base,
              head,
              since: undefined,
              until: undefined,
              'dimension.version': undefined,
            }}
            class="tag clip"
            title={`${describeRate(count)}. Compare ${base} with ${head}`}
          >
            {version} <b>{formatShare(count.hits / count.runs)}%</b>
          </Link>
        )
      })}
    </span>
  )
}
