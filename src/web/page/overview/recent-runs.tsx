import type { VNode } from 'preact'
import type { TraceSummary } from '../../../findings/trace-summary.ts'
import { formatCount, plural } from '../../../support/text.ts'
import { dollars, whose } from '../format.ts'
import { Link } from '../parts/link.tsx'
import { Ago, Badge, Panel, Pending } from '../parts/panel.tsx'
import { toRun } from '../state/place.ts'
import { TRACE_FILTERS, useFiltered } from './filters.tsx'

const RUNS_LISTED = '15'

export function RecentRuns(): VNode {
  const { data, error } = useFiltered<{ traces: TraceSummary[] }>('traces', TRACE_FILTERS, {
    limit: RUNS_LISTED,
    runs: 'only',
  })
  return (
    <Panel title="Recent runs">
      {!data && <Pending error={error} />}
      {data?.traces.length === 0 && <p class="nothing">No runs match.</p>}
      <ul class="rows">
        {data?.traces.map((trace) => (
          <li key={trace.trace_id}>
            <Link to={toRun(trace.trace_id)} class="row recent" data-row>
              <code class="dim">{trace.trace_id.slice(0, 8)}</code>
              <span class="clip">
                {whose(trace.service, trace.agent ?? trace.name)} {!trace.ended && <span class="tag">not ended</span>}
              </span>
              <span>{trace.severity && <Badge severity={trace.severity}>{formatCount(trace.findings)}</Badge>}</span>
              <span class="number dim wide-only">{plural(trace.spans, 'span')}</span>
              <span class="number">{dollars(trace.cost_usd)}</span>
              <span class="number dim wide-only">
                <Ago time={trace.start_time} />
              </span>
            </Link>
          </li>
        ))}
      </ul>
    </Panel>
  )
}
