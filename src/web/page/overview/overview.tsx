import type { VNode } from 'preact'
import { formatCount, plural } from '../../../support/text.ts'
import type { About } from '../../api/about.ts'
import type { Overview } from '../../api/overview.ts'
import { dollars, exactTime, percent, shortCount, UNKNOWN, waste, whose } from '../format.ts'
import { Filters } from '../parts/filters.tsx'
import { Link } from '../parts/link.tsx'
import { Failure, Pending, Stat } from '../parts/panel.tsx'
import { useFiltered, withoutFilters } from '../state/filters.ts'
import { useTitle } from '../state/title.ts'
import { Connect } from './connect.tsx'
import { Muted } from './muted.tsx'
import { Problems } from './problems.tsx'
import { RecentRuns } from './recent-runs.tsx'
import { Timeline } from './timeline.tsx'
import { Counts, Worst } from './worst.tsx'

function Totals({ overview: { traces, findings } }: { overview: Overview }): VNode {
  const isUnpriced = traces.unpriced > 0
  const spent = isUnpriced && traces.cost_usd === 0 ? UNKNOWN : `${isUnpriced ? '≥ ' : ''}${dollars(traces.cost_usd)}`
  return (
    <dl class="panel stats">
      <Stat label="Runs" value={formatCount(traces.traces)}>
        {formatCount(findings.traces)} with findings
      </Stat>
      <Stat label="Findings" value={formatCount(findings.findings)}>
        <Counts totals={findings} />
      </Stat>
      <Stat label="Wasted" value={waste(findings)}>
        {findings.wasted_usd > 0 && `${shortCount(findings.wasted_tokens)} tokens`}
      </Stat>
      <Stat label="Spent" value={spent}>
        {isUnpriced && `${plural(traces.unpriced, 'run')} of unknown cost`}
        {!isUnpriced &&
          findings.wasted_usd > 0 &&
          findings.wasted_usd <= traces.cost_usd &&
          `${percent(findings.wasted_usd / traces.cost_usd)} of it wasted`}
      </Stat>
    </dl>
  )
}

function Results({ overview }: { overview: Overview }): VNode {
  const { latest_trace_time: latest, traces, findings } = overview
  const agents = overview.agents.map(({ service, agent, ...totals }) => ({
    ...totals,
    name: whose(service, agent),
    filter: { service, agent: agent ?? undefined },
  }))
  const tools = overview.tools.map(({ subject, ...totals }) => ({ ...totals, name: subject, filter: { subject } }))
  return (
    <>
      {latest && traces.traces + findings.findings === 0 && (
        <p class="notice">
          No runs match. The latest one began on {exactTime(latest)}. <Link to={withoutFilters()}>Show everything</Link>
        </p>
      )}
      <Totals overview={overview} />
      <Timeline buckets={overview.timeline} />
      <div class="columns">
        <div class="stack">
          <Problems problems={overview.problems} total={findings.findings} />
          <RecentRuns />
        </div>
        <div class="stack">
          <Worst title="Worst agents" entries={agents} />
          <Worst title="Worst tools" entries={tools} />
          <Muted />
        </div>
      </div>
    </>
  )
}

export function OverviewView({ about }: { about: About }): VNode {
  const { data, error, isStale } = useFiltered<Overview>('overview')
  useTitle('Overview')
  if (data?.latest_trace_time === null) return <Connect about={about} />
  return (
    <div class="stack" aria-busy={isStale && data !== undefined}>
      <h1 class="unseen">Overview</h1>
      <Filters about={about} />
      {data ? <Failure error={error} /> : <Pending error={error} />}
      {data && <Results overview={data} />}
    </div>
  )
}
