import type { VNode } from 'preact'
import { isDismissed } from '../../../findings/dismissed.ts'
import { patternKey } from '../../../findings/pattern.ts'
import type { Problem } from '../../../store/overviews.ts'
import type { PatternRates } from '../../../store/trends.ts'
import { formatCount, plural } from '../../../support/text.ts'
import type { MarkedFinding } from '../../api/marks.ts'
import type { Trends } from '../../api/trends.ts'
import { dollars, shortId, waste, whose } from '../format.ts'
import { Link } from '../parts/link.tsx'
import { Ago, Badge, MarkTags, Panel, Pending } from '../parts/panel.tsx'
import { Prose } from '../parts/prose.tsx'
import { toView, useFiltered } from '../state/filters.ts'
import { toRun } from '../state/place.ts'
import { unfolded } from '../state/unfolded.ts'
import { TrendTag, VersionRates } from './rates.tsx'

const FIRST_LISTED = 12
const MEMBERS_LISTED = 10
const TRENDS_POLL_MS = 30_000

function Members({ problem }: { problem: Problem }): VNode {
  const { detector, kind, service, subject } = problem
  const pattern = { detector, kind, service, subject: subject ?? '' }
  const { data, error } = useFiltered<{ findings: MarkedFinding[] }>('findings', {
    ...pattern,
    limit: String(MEMBERS_LISTED),
  })
  if (!data) return <Pending error={error} />
  return (
    <ul class="members">
      {data.findings.map((finding) => (
        <li key={finding.id}>
          <Link
            to={toRun(finding.trace_id, finding.id)}
            class={isDismissed(finding) ? 'row dismissed' : 'row'}
            data-row
          >
            <code>{shortId(finding.trace_id)}</code>
            <span class="clip">
              <MarkTags finding={finding} /> <Prose text={finding.message} />
            </span>
            <span class="number">
              {finding.waste_estimated && finding.wasted_usd !== null && '≈ '}
              {dollars(finding.wasted_usd)}
            </span>
            <span class="number dim wide-only">
              <Ago time={finding.time} />
            </span>
          </Link>
        </li>
      ))}
      {problem.findings > MEMBERS_LISTED && (
        <li>
          <Link to={{ ...toView('runs'), ...pattern }} class="link more">
            List all {plural(problem.traces, 'run')}
          </Link>
        </li>
      )}
    </ul>
  )
}

function ProblemRow({ problem, rates }: { problem: Problem; rates: PatternRates | undefined }): VNode {
  const [isOpen, toggle] = unfolded(patternKey(problem))
  const { latest, dismissed } = problem
  return (
    <li>
      <div class={dismissed === problem.findings ? 'row problem dismissed' : 'row problem'}>
        <Badge severity={problem.severity} />
        <div class="what">
          <Link to={toRun(latest.trace_id, latest.id)} class="stretched clip" data-row>
            <b>
              {problem.detector}/{problem.kind}
            </b>{' '}
            {problem.subject && <code>{problem.subject}</code>}{' '}
            <span class="dim">{whose(problem.service, latest.agent)}</span> {rates && <TrendTag trend={rates.trend} />}{' '}
            {dismissed > 0 && (
              <span class="tag">{dismissed < problem.findings && formatCount(dismissed)} wrong or muted</span>
            )}
          </Link>
          <span class="clip dim">
            <Prose text={latest.message} />
          </span>
          {rates && <VersionRates rates={rates} />}
        </div>
        <span class="number">
          {problem.findings > 1 ? (
            <button
              type="button"
              aria-expanded={isOpen}
              aria-label={`List ${plural(problem.traces, 'run')}`}
              onClick={toggle}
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
  const [showsAll, showAll] = unfolded('problems')
  const patterns = useFiltered<Trends>('trends', {}, TRENDS_POLL_MS).data?.patterns ?? []
  const rates = new Map(patterns.map((pattern) => [patternKey(pattern), pattern]))
  // What is new or rising is never folded away.
  const listed = problems.filter(
    (problem, at) => showsAll || at < FIRST_LISTED || rates.get(patternKey(problem))?.trend,
  )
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
        <span>Pattern, its latest finding, and its share of each version's runs</span>
        <span class="number">Runs</span>
        <span class="number">Wasted</span>
        <span class="number wide-only">Last seen</span>
      </div>
      <ul class="rows">
        {listed.map((problem) => (
          <ProblemRow key={patternKey(problem)} problem={problem} rates={rates.get(patternKey(problem))} />
        ))}
      </ul>
      {listed.length < problems.length && (
        <button type="button" class="link more" onClick={showAll}>
          Show all {formatCount(problems.length)} patterns
        </button>
      )}
      {showsAll && omitted > 0 && (
        <p class="nothing">And {plural(omitted, 'finding')} of lesser patterns. Narrow the filters to see them.</p>
      )}
    </Panel>
  )
}
