import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { plural } from '../../../support/text.ts'
import type { StepRow } from '../../api/steps.ts'
import { dollars, percent, shortCount } from '../format.ts'
import { LineChart } from '../parts/line-chart.tsx'
import { Panel } from '../parts/panel.tsx'

interface Props {
  readonly steps: readonly StepRow[]
  readonly shaded: readonly [number, number] | undefined
  readonly selected: number
  readonly onSelect: (index: number) => void
}

/** Below this share of the window, a scale that reached the window would flatten the line. */
const NEAR_WINDOW = 0.25

export function ContextChart({ steps, ...rest }: Props): VNode {
  const values = useMemo(() => steps.map(({ tokens }) => tokens), [steps])
  const peak = useMemo(
    () => steps.reduce((most, step) => ((step.tokens ?? -1) > (most.tokens ?? -1) ? step : most)),
    [steps],
  )
  const { tokens, context_window: limit } = peak
  if (tokens === null)
    return (
      <Panel title="Context use">
        <p class="nothing">Unknown: no step reports its tokens.</p>
      </Panel>
    )
  const top = limit && tokens / limit >= NEAR_WINDOW ? Math.max(limit, tokens) : tokens
  const aside = `Peak ${shortCount(tokens)}, ${limit ? `${percent(tokens / limit)} of ${shortCount(limit)}` : 'window unknown'}`
  return (
    <Panel title="Context use" aside={aside}>
      <LineChart label="Tokens at each step" values={values} range={[0, top]} format={shortCount} {...rest} />
    </Panel>
  )
}

export function CostChart({ steps, ...rest }: Props): VNode {
  const { values, total, unpriced } = useMemo(() => {
    let sum: number | null = null
    const running = steps.map(({ cost_usd: usd }) => {
      if (usd !== null) sum = (sum ?? 0) + usd
      return sum
    })
    const withoutPrice = steps.filter(({ tokens, cost_usd }) => tokens !== null && cost_usd === null)
    return { values: running, total: running.at(-1) ?? null, unpriced: withoutPrice.length }
  }, [steps])
  return (
    <Panel title="Cost so far" aside={unpriced > 0 && `${plural(unpriced, 'step')} without a price`}>
      {total === null ? (
        <p class="nothing">Unknown: no step has both tokens and a price.</p>
      ) : (
        <LineChart label="Cost up to each step" values={values} range={[0, total]} format={dollars} {...rest} />
      )}
    </Panel>
  )
}
