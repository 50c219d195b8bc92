import type { VNode } from 'preact'
import { formatCount } from '../../../support/text.ts'
import { HOUR_MS } from '../../../support/time.ts'
import type { About } from '../../api/about.ts'
import type { RunList } from '../../api/run-list.ts'
import { Filters } from '../parts/filters.tsx'
import { Link } from '../parts/link.tsx'
import { Failure, Panel, Pending } from '../parts/panel.tsx'
import { ALL_TIME, useFiltered } from '../state/filters.ts'
import { go, place } from '../state/place.ts'
import { useTitle } from '../state/title.ts'
import { RunTable } from './run-table.tsx'

const PAGE_SIZE = 50

function SearchField(): VNode {
  const { q = '', content } = place.value
  const search = ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
    go({ q: currentTarget.value.trim() || undefined })
  return (
    <div class="filters">
      <input
        key={q}
        class="grow"
        type="search"
        aria-label="Search these runs"
        placeholder="Words of the first message or of a finding, a conversation, a user, or the start of a trace id"
        defaultValue={q}
        onChange={search}
      />
      <label>
        <input
          type="checkbox"
          checked={content === 'true'}
          onChange={(event) => go({ content: event.currentTarget.checked ? 'true' : undefined })}
        />
        In all prompts and results too (slow)
      </label>
    </div>
  )
}

/** Runs that begin while the reader turns pages are left out, so that none moves to another page. */
function Pager({ page, shown, total }: Record<'page' | 'shown' | 'total', number>): VNode {
  const skipped = (page - 1) * PAGE_SIZE
  const asOf = place.value.as_of ?? new Date().toISOString()
  const to = (number: number) =>
    number > 1 ? { page: String(number), as_of: asOf } : { page: undefined, as_of: undefined }
  return (
    <>
      {shown > 0 && `${formatCount(skipped + 1)} to ${formatCount(skipped + shown)} of ${formatCount(total)}`}
      {page > 1 && (
        <Link to={to(Math.min(page - 1, Math.ceil(total / PAGE_SIZE)))} class="button">
          Previous
        </Link>
      )}
      {skipped + shown < total && (
        <Link to={to(page + 1)} class="button">
          Next
        </Link>
      )}
    </>
  )
}

export function RunsView({ about }: { about: About }): VNode {
  const { q, content, sort, order, since, until, as_of: asOf } = place.value
  const page = Math.max(1, Math.floor(Number(place.value.page)) || 1)
  const query = {
    q,
    content,
    sort,
    order,
    until: until ?? asOf,
    limit: String(PAGE_SIZE),
    offset: String((page - 1) * PAGE_SIZE),
  }
  const { data, error, isStale } = useFiltered<RunList>('runs', query, q && content ? HOUR_MS : undefined)
  const pager = data && <Pager page={page} shown={data.runs.length} total={data.total} />
  useTitle('Runs')
  return (
    <div class="stack" aria-busy={isStale && data !== undefined}>
      <h1 class="unseen">Runs</h1>
      <Filters about={about} />
      <SearchField />
      {data ? <Failure error={error} /> : <Pending error={error} />}
      {data && (
        <Panel title="Runs" aside={pager}>
          {data.runs.length > 0 ? (
            <RunTable runs={data.runs} />
          ) : (
            <p class="nothing">
              No runs match.{' '}
              {since !== ALL_TIME && (
                <Link to={{ since: ALL_TIME, until: undefined }} class="link">
                  Look through all time
                </Link>
              )}
            </p>
          )}
          {data.total > PAGE_SIZE && <footer class="aside">{pager}</footer>}
        </Panel>
      )}
    </div>
  )
}
