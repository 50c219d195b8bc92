import type { VNode } from 'preact'
import type { RunList } from '../../api/run-list.ts'
import { Link } from '../parts/link.tsx'
import { Panel, Pending } from '../parts/panel.tsx'
import { RunTable } from '../runs/run-table.tsx'
import { toView, useFiltered } from '../state/filters.ts'

const RUNS_LISTED = '8'

export function RecentRuns(): VNode {
  const { data, error } = useFiltered<RunList>('runs', { limit: RUNS_LISTED })
  const all = (
    <Link to={toView('runs')} class="link">
      All runs
    </Link>
  )
  return (
    <Panel title="Recent runs" aside={all}>
      {!data && <Pending error={error} />}
      {data && (data.total > 0 ? <RunTable runs={data.runs} /> : <p class="nothing">No runs match.</p>)}
    </Panel>
  )
}
