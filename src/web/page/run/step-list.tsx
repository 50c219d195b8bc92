import type { VNode } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import { worstSeverity } from '../../../findings/finding.ts'
import { formatCount } from '../../../support/text.ts'
import type { StepRow } from '../../api/steps.ts'
import { dollars, duration, shortCount } from '../format.ts'
import { Badge } from '../parts/panel.tsx'
import type { StepSigns } from './placement.ts'

interface Props {
  readonly steps: readonly StepRow[]
  readonly signs: ReadonlyMap<number, StepSigns>
  readonly selected: number
  readonly onSelect: (index: number) => void
}

const ROW_PX = 30
const ROWS_IN_VIEW = 12
/** Drawn beyond the edges, so that quick scrolling shows no gap. */
const SPARE_ROWS = 12

function Cells({ step, signs, namesAgent }: { step: StepRow; signs?: StepSigns; namesAgent: boolean }): VNode {
  const severity = worstSeverity(signs?.flagged ?? [])
  const names = signs?.flagged.map(({ detector, kind }) => `${detector}/${kind}`) ?? []
  return (
    <>
      <span class="number dim">{step.inside_tool ? '↳' : formatCount(step.number)}</span>
      <span class="repeat" title={signs?.repeats && 'Part of a loop'}>
        {signs?.repeats && '↻'}
      </span>
      <span class="clip">
        {namesAgent && step.agent && <span class="tag">{step.agent}</span>}{' '}
        {step.kind === 'answer' ? (
          <span class="dim">{step.output === null ? step.name : 'says'}</span>
        ) : (
          <b>{step.name}</b>
        )}{' '}
        <code class="dim">{step.input}</code>
        {step.kind !== 'answer' && step.output !== null && <span class="dim"> →</span>}{' '}
        <span class={step.failed ? 'failed' : undefined}>{step.output ?? (step.failed && 'Failed.')}</span>
      </span>
      <span title={names.join('\n')}>
        {severity && (
          <Badge severity={severity}>
            <span class="wide-only">{names.length > 1 ? `${names.length} findings` : names[0]}</span>
          </Badge>
        )}
      </span>
      <span class="number dim wide-only">{shortCount(step.tokens)}</span>
      <span class="number dim wide-only">{dollars(step.cost_usd)}</span>
      <span class="number dim wide-only">{duration(step.duration_ms)}</span>
    </>
  )
}

/** Only the rows in view exist, so a run of any length scrolls alike. */
export function StepList({ steps, signs, selected, onSelect }: Props): VNode {
  const list = useRef<HTMLDivElement>(null)
  const [topRow, setTopRow] = useState(0)
  const namesAgent = useMemo(() => new Set(steps.map(({ agent }) => agent)).size > 1, [steps])
  const areNodes = steps[0]?.kind === 'node'
  const first = Math.max(0, topRow - SPARE_ROWS)
  const drawn = steps.slice(first, topRow + ROWS_IN_VIEW + SPARE_ROWS)

  useLayoutEffect(() => {
    const element = list.current
    if (!element) return
    const top = element.scrollTop / ROW_PX
    const nearest = Math.min(selected, Math.max(top, selected - ROWS_IN_VIEW + 1))
    // A neighbour is scrolled to; after a jump the step is centred.
    element.scrollTop = ROW_PX * (Math.abs(nearest - top) <= 1 ? nearest : selected - ROWS_IN_VIEW / 2)
  }, [selected])

  const onKeyDown = (event: KeyboardEvent): void => {
    const moves: Record<string, number | undefined> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: ROWS_IN_VIEW,
      PageUp: -ROWS_IN_VIEW,
      End: steps.length,
      Home: -steps.length,
    }
    const by = moves[event.key]
    if (by === undefined) return
    event.preventDefault()
    onSelect(Math.max(0, Math.min(steps.length - 1, selected + by)))
  }

  return (
    <>
      <div class="step heads" aria-hidden="true">
        <span class="number">{areNodes ? 'Node' : 'Step'}</span>
        <span />
        <span>{areNodes ? 'The state that it left' : 'What it did, and what came back'}</span>
        <span />
        <span class="number wide-only">Tokens</span>
        <span class="number wide-only">Cost</span>
        <span class="number wide-only">Took</span>
      </div>
      <div
        ref={list}
        class="steps"
        role="listbox"
        aria-label="Steps"
        aria-activedescendant={`step-${selected}`}
        tabIndex={0}
        data-key="s"
        style={{ maxHeight: `${ROWS_IN_VIEW * ROW_PX}px` }}
        onKeyDown={onKeyDown}
        onScroll={(event) => setTopRow(Math.floor(event.currentTarget.scrollTop / ROW_PX))}
      >
        <div style={{ height: `${steps.length * ROW_PX}px`, paddingTop: `${first * ROW_PX}px` }}>
          {drawn.map((step, offset) => {
            const index = first + offset
            const own = signs.get(index)
            return (
              // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the list holds the focus and takes the keys
              <div
                key={index}
                id={`step-${index}`}
                role="option"
                class={own?.repeats ? `step repeats ${own.repeats}` : 'step'}
                style={{ height: `${ROW_PX}px` }}
                aria-selected={index === selected}
                aria-posinset={index + 1}
                aria-setsize={steps.length}
                onClick={() => onSelect(index)}
              >
                <Cells step={step} signs={own} namesAgent={namesAgent} />
              </div>
            )
          })}
        </div>
      </div>
    </>
  )
}
