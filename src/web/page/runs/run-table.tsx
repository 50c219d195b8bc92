import type { VNode } from 'preact'
import type { RunOrder } from '../../../store/run-list.ts'
import type { ListedRun } from '../../api/run-list.ts'
import { Link } from '../parts/link.tsx'
import { toView } from '../state/filters.ts'
import { place } from '../state/place.ts'
import { RunRow } from './run-row.tsx'

const COLUMNS: readonly (readonly [sort: RunOrder, label: string, isNarrowToo?: boolean])[] = [
  ['findings', 'Findings', true],
  ['steps', 'Steps'],
  ['duration', 'Took'],
  ['cost', 'Cost', true],
  ['start', 'Began'],
]

/** Its headings sort the list of all runs. */
export function RunTable({ runs }: { runs: readonly ListedRun[] }): VNode {
  const { view, sort = 'start', order } = place.value
  return (
    <>
      <div class="row run heads">
        <span class="wide-only">Trace</span>
        <span>First message</span>
        {COLUMNS.map(([key, label, isNarrowToo]) => {
          const isSorted = view === 'runs' && key === sort
          const to = {
            ...(view === 'runs' ? {} : toView('runs')),
            sort: key,
            order: isSorted && !order ? 'asc' : undefined,
          }
          return (
            <Link
              key={key}
              to={to}
              class={isNarrowToo ? 'number' : 'number wide-only'}
              title="Sort by it"
              aria-current={isSorted}
            >
              {label}
              {isSorted && (order ? ' ▴' : ' ▾')}
            </Link>
          )
        })}
      </div>
      <ul class="rows">
        {runs.map((run) => (
          <RunRow key={run.trace_id} run={run} />
        ))}
      </ul>
    </>
  )
}
