import type { VNode } from 'preact'
import { formatCount } from '../../../support/text.ts'
import type { ListedRun } from '../../api/run-list.ts'
import { dollars, duration, shortId, UNKNOWN, whose } from '../format.ts'
import { Link } from '../parts/link.tsx'
import { Ago, Badge, EndingTag } from '../parts/panel.tsx'
import { toRun } from '../state/place.ts'

export function RunRow({ run }: { run: ListedRun }): VNode {
  const { first_message: message, dimensions, severity, dismissed } = run
  return (
    <li>
      <Link to={toRun(run.trace_id)} class="row run" data-row>
        <code class="dim wide-only">{shortId(run.trace_id)}</code>
        <span class="what">
          <span class={message ? 'clip' : 'clip dim'} dir="auto">
            {message ?? run.name ?? 'No message was captured'}
          </span>
          <span class="clip dim">
            {[whose(run.service, run.agent), dimensions.version, ...run.kinds].filter(Boolean).join(' · ')}{' '}
            <EndingTag trace={run} />{' '}
            {dismissed > 0 && <span class="tag">{formatCount(dismissed)} wrong or muted</span>}
          </span>
        </span>
        <span class="number">{severity && <Badge severity={severity}>{formatCount(run.findings)}</Badge>}</span>
        <span class="number dim wide-only">{run.steps > 0 ? formatCount(run.steps) : UNKNOWN}</span>
        <span class="number dim wide-only">{duration(Date.parse(run.end_time) - Date.parse(run.start_time))}</span>
        <span class="number">{dollars(run.cost_usd)}</span>
        <span class="number dim wide-only">
          <Ago time={run.start_time} />
        </span>
      </Link>
    </li>
  )
}
