import type { VNode } from 'preact'
import { SEVERITIES } from '../../../detectors/incident.ts'
import type { FindingTotals } from '../../../store/overviews.ts'
import { formatCount } from '../../../support/text.ts'
import { waste } from '../format.ts'
import { Link } from '../parts/link.tsx'
import { Badge, Panel } from '../parts/panel.tsx'
import type { Place } from '../state/place.ts'

export function Counts({ totals }: { totals: FindingTotals }): VNode {
  return (
    <span class="counts">
      {SEVERITIES.toReversed()
        .filter((level) => totals[level] > 0)
        .map((level) => (
          <Badge key={level} severity={level}>
            {formatCount(totals[level])}
          </Badge>
        ))}
    </span>
  )
}

interface Entry extends FindingTotals {
  readonly name: string
  readonly filter: Place
}

export function Worst({ title, entries }: { title: string; entries: readonly Entry[] }): VNode | null {
  if (entries.length === 0) return null
  return (
    <Panel title={title} aside="Findings, wasted">
      <ul class="rows">
        {entries.map((entry) => (
          <li key={JSON.stringify(entry.filter)}>
            <Link to={entry.filter} class="row worst" title={`Show only ${entry.name}`}>
              <span class="clip">{entry.name}</span>
              <Counts totals={entry} />
              <span class="number">{waste(entry)}</span>
            </Link>
          </li>
        ))}
      </ul>
    </Panel>
  )
}
