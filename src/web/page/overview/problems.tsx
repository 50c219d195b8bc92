import type { VNode } from 'preact'
import { useState } from 'preact/hooks'
import { patternKey } from '../../../findings/pattern.ts'
import type { Problem } from '../../../store/overviews.ts'
import { formatCount, plural } from '../../../support/text.ts'
import type { MarkedFinding } from '../../api/marks.ts'
import { dollars, waste, whose } from '../format.ts'
import { Link } from '../parts/link.tsx'
import { Ago, Badge, Panel, Pending } from '../parts/panel.tsx'
import { toRun } from '../state/place.ts'
import { FINDING_FILTERS, useFiltered } from './filters.tsx'

const FIRST_LISTED = 12
const MEMBERS_LISTED = 50

function Members({ problem }: { problem: Problem }): VNode {
  const { detector, kind, service, subject } = problem
  const pattern = { detector, kind, service, subject: subject ?? '', limit: String(MEMBERS_LISTED) }
  const { data, error } = useFiltered<{ findings: MarkedFinding[] }>('findings', FINDING_FILTERS, pattern)
  if (!data) return <Pending error={error} />
  return (
    <ul class="members">
      {data.findings.map((finding) => (
        <li key={finding.id}>
          <Link to={toRun(finding.trace_id, finding.id)} class="row" data-row>
            <code>{finding.trace_id.slice(0, 8)}</code>
            <span class="clip">{finding.message}</span>
            <span class="number">{dollars(finding.wasted_usd)}</span>
            <span class="number dim wide-only">
              <Ago time={finding.time} />
            </span>
          </Link>
        </li>
      ))}
      {problem.findings > MEMBERS_LISTED && (
        <li class="nothing">The newest {MEMBERS_LISTED}. Choose a bar of the chart for earlier ones.</li>
      )}
    </ul>
  )
}

function ProblemRow({ problem }: { problem: Problem }): VNode {
  const [isOpen, setOpen] = useState(false)
  const { latest } = problem
  return (
    <li>
      <div class="row problem">
        <Badge severity={problem.severity} />
        <div class="what">
          <Link to={toRun(latest.trace_id, latest.id)} class="stretched clip" data-row>
            <b>
              {problem.detector}/{problem.kind}
            </b>{' '}
            {problem.subject && <code>{problem.subject}</code>}{' '}
            <span class="dim">{whose(problem.service, latest.agent)}</span>
          </Link>
          <span class="clip dim">{latest.message}</span>
        </div>
        <span class="number">
          {problem.findings > 1 ? (
            <button
              type="button"
              aria-expanded={isOpen}
              aria-label={`List ${plural(problem.traces, 'run')}`}
              onClick={() => setOpen(!isOpen)}
            >
              {formatCount(problem.traces)} {isOpen ? '▴' : '▾'}
            </button>
          ) : (
            formatCount(problem.traces)
          )}
        </span>
        <span class="number">{waste(problem)}</span>
        <span class="number dim wide-only">
          <Ago time={latest.time} />
        </span>
      </div>
      {isOpen && <Members problem={problem} />}
    </li>
  )
}

export function Problems({ problems, total }: { problems: readonly Problem[]; total: number }): VNode {
  const [showsAll, setShowsAll] = useState(false)
  const listed = showsAll ? problems : problems.slice(0, FIRST_LISTED)
  const omitted = total - problems.reduce((sum, { findings }) => sum + findings, 0)
  if (problems.length === 0)
    return (
      <Panel title="Problems">
        <p class="nothing">No findings match.</p>
      </Panel>
    )
  return (
    <Panel title="Problems" aside="Recurring findings are one row">
      <div class="row problem heads" aria-hidden="true">
        <span>Severity</span>
        <span>Pattern, and its latest finding</span>
        <span class="number">Runs</span>
        <span class="number">Wasted</span>
        <span class="number wide-only">Last seen</span>
      </div>
      <ul class="rows">
        {listed.map((problem) => (
          <ProblemRow key={patternKey(problem)} problem={problem} />
        ))}
      </ul>
      {listed.length < problems.length && (
        <button type="button" class="link more" onClick={() => setShowsAll(true)}>
          Show all {formatCount(problems.length)} patterns
        </button>
      )}
      {showsAll && omitted > 0 && (
        <p class="nothing">And {plural(omitted, 'finding')} of lesser patterns. Narrow the filters to see them.</p>
      )}
    </Panel>
  )
}
