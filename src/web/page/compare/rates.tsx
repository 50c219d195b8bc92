import type { VNode } from 'preact'
import type { Direction, MeasureChange, Rate, RateChange } from '../../../offline/compare/index.ts'
import { measureCells, nameOf, rateText } from '../../../offline/compare/wording.ts'
import { formatCount } from '../../../support/text.ts'
import { extent, shortId } from '../format.ts'
import { Link } from '../parts/link.tsx'
import { Badge, Panel } from '../parts/panel.tsx'
import { Prose } from '../parts/prose.tsx'
import { toRun } from '../state/place.ts'
import { unfolded } from '../state/unfolded.ts'

const FIRST_LISTED = 12

function Change({ change }: { change: Direction }): VNode {
  return (
    <span>{change !== 'unchanged' && <span class={change === 'rose' ? 'tag failed' : 'tag good'}>{change}</span>}</span>
  )
}

/** A dot on its interval. `top` is the share at the right edge. */
function RateCell({ rate, top }: { rate: Rate; top: number }): VNode {
  const [low, high] = [rate.low ?? 0, rate.high ?? 1]
  return (
    <span>
      {rateText(rate)}
      <span class="interval">
        <i style={{ left: extent(low / top), width: extent((high - low) / top) }} />
        <b style={{ left: extent(rate.value / top) }} />
      </span>
    </span>
  )
}

export function Rates({ rates }: { rates: readonly RateChange[] }): VNode {
  const [showsAll, showAll] = unfolded('rates')
  const listed = showsAll ? rates : rates.slice(0, FIRST_LISTED)
  const top = Math.max(...listed.flatMap(({ base, head }) => [base.high ?? 1, head.high ?? 1]))
  if (rates.length === 0)
    return (
      <Panel title="Rates">
        <p class="nothing">Neither set has a finding.</p>
      </Panel>
    )
  return (
    <Panel title="Rates" aside="Without what is wrong or muted">
      <div class="row rate heads">
        <span>Runs with</span>
        <span>Base</span>
        <span>Head</span>
        <span />
        <span class="wide-only">Examples</span>
      </div>
      <ul class="rows">
        {listed.map((rate) => (
          <li key={JSON.stringify([rate.scope, nameOf(rate, String), rate.subject])} class="row rate">
            <span class="what">
              <span class="clip">
                <Badge severity={rate.severity}>{''}</Badge> <b>{nameOf(rate, String)}</b>
              </span>
              <span class="clip dim">
                <Prose text={rate.message ?? ''} />
              </span>
            </span>
            <RateCell rate={rate.base} top={top} />
            <RateCell rate={rate.head} top={top} />
            <Change change={rate.change} />
            <span class="examples">
              {(rate.head.runs > 0 ? rate.head : rate.base).examples.map((traceId) => (
                <Link key={traceId} to={toRun(traceId)} class="link" data-row>
                  <code>{shortId(traceId)}</code>
                </Link>
              ))}
            </span>
          </li>
        ))}
      </ul>
      {listed.length < rates.length && (
        <button type="button" class="link more" onClick={showAll}>
          Show all {formatCount(rates.length)}
        </button>
      )}
    </Panel>
  )
}

export function Measures({ measures }: { measures: readonly MeasureChange[] }): VNode {
  return (
    <Panel title="For each run" aside="Base → head">
      <ul class="rows">
        {measures.map((measure) => {
          const [name, base, head] = measureCells(measure)
          return (
            <li key={name} class="row mute">
              <span class="what">
                <b>{name}</b>
                {base} → {head}
              </span>
              <Change change={measure.change} />
            </li>
          )
        })}
      </ul>
    </Panel>
  )
}
