import type { VNode } from 'preact'
import { useLayoutEffect, useRef, useState } from 'preact/hooks'
import { formatCount } from '../../../support/text.ts'
import type { Similarity } from '../../api/similarity.ts'
import type { StepRow } from '../../api/steps.ts'
import { extent } from '../format.ts'
import { Panel, Pending } from '../parts/panel.tsx'
import { useResource } from '../state/resource.ts'
import { theme } from '../state/theme.ts'
import { stepName } from './step-detail.tsx'

interface Props {
  readonly traceId: string
  readonly version: string
  readonly steps: readonly StepRow[]
  readonly selected: number
  readonly onSelect: (index: number) => void
}

const CANVAS_PX = 640
const MAX_CELLS_WITH_GAPS = 40
const STEPS_UP_CLOSE = 80
/** Unrelated texts are still a third alike to an embedding model, so low likeness is drawn faint. */
const CONTRAST = 3
const FAINTEST = 0.05
/** Calls of one tool are all much alike, and exact repeats must stand out among them. */
const STRONGEST_INEXACT = 0.6
const DIAGONAL_ALPHA = 0.2

const METHODS: Record<Similarity['method'], string> = {
  embeddings: 'Compared by meaning, with the stored embeddings.',
  mixed: 'Compared by meaning where embeddings are stored, and otherwise by exact equality.',
  equality: 'Compared by exact equality: no embeddings are stored for these steps.',
}

function alphaOf(likeness: number): number {
  return likeness === 1 ? 1 : Math.max(FAINTEST, STRONGEST_INEXACT * likeness ** CONTRAST)
}

function draw(canvas: HTMLCanvasElement, { cells, steps_per_cell }: Similarity): void {
  const context = canvas.getContext('2d')
  if (!context) return
  const { color: alike, outlineColor: neutral } = getComputedStyle(canvas)
  const gap = cells.length <= MAX_CELLS_WITH_GAPS ? 2 : 0
  const edge = (cell: number) => Math.round((cell * (CANVAS_PX + gap)) / cells.length)
  context.clearRect(0, 0, CANVAS_PX, CANVAS_PX)
  for (const [row, values] of cells.entries())
    for (const [column, value] of values.entries()) {
      if (value === null) continue
      const isItself = row === column && steps_per_cell === 1
      context.fillStyle = isItself ? neutral : alike
      context.globalAlpha = isItself ? DIAGONAL_ALPHA : alphaOf(value / 100)
      context.fillRect(edge(column), edge(row), edge(column + 1) - edge(column) - gap, edge(row + 1) - edge(row) - gap)
    }
}

function Grid({ map, steps, selected, onSelect }: Omit<Props, 'traceId' | 'version'> & { map: Similarity }): VNode {
  const canvas = useRef<HTMLCanvasElement>(null)
  const [pointed, setPointed] = useState<readonly [row: number, column: number]>()
  const { cells, from, to, steps_per_cell: perCell } = map
  const colours = theme.value
  useLayoutEffect(() => void (canvas.current && draw(canvas.current, map)), [map, colours])

  const cellAt = ({ offsetX, offsetY }: PointerEvent): [number, number] => {
    const side = canvas.current?.clientWidth ?? 1
    const cell = (offset: number) => Math.max(0, Math.min(cells.length - 1, Math.floor((offset / side) * cells.length)))
    return [cell(offsetY), cell(offsetX)]
  }
  const nameOf = (cell: number): string => {
    const step = steps[from + cell * perCell]
    return step ? `${perCell > 1 ? 'from ' : ''}${stepName(step)}` : ''
  }
  const likeness = pointed && (cells[pointed[0]]?.[pointed[1]] ?? null)
  const share = (count: number) => extent(count / cells.length)
  return (
    <div class="similarity">
      <div class="map">
        <canvas
          ref={canvas}
          width={CANVAS_PX}
          height={CANVAS_PX}
          role="img"
          aria-label="How alike each step is to every other"
          onPointerMove={(event) => setPointed(cellAt(event))}
          onPointerLeave={() => setPointed(undefined)}
          onPointerDown={(event) => onSelect(from + cellAt(event)[0] * perCell)}
        />
        {selected >= from && selected < to && (
          <i style={{ top: share(Math.floor((selected - from) / perCell)), height: share(1) }} />
        )}
      </div>
      <div class="axis">
        <span>{formatCount(steps[from]?.number ?? 1)}</span>
        <span class="clip">
          {pointed
            ? `${nameOf(pointed[0])} and ${nameOf(pointed[1])}: ${likeness === null ? 'not captured' : `${likeness}% alike`}`
            : 'Solid cells are exact repeats'}
        </span>
        <span>{formatCount(steps[to - 1]?.number ?? to)}</span>
      </div>
      <p class="dim">
        {METHODS[map.method]} {perCell > 1 && `Each cell stands for ${formatCount(perCell)} steps.`}
      </p>
    </div>
  )
}

export function SimilarityMap({ traceId, version, ...rest }: Props): VNode {
  const [isZoomed, setZoomed] = useState(false)
  // The window follows the selection by quarters, so that it holds still while a few steps are looked at.
  const stride = STEPS_UP_CLOSE / 4
  const centred = Math.round(rest.selected / stride) * stride - STEPS_UP_CLOSE / 2
  const from = Math.max(0, Math.min(centred, rest.steps.length - STEPS_UP_CLOSE))
  const query = isZoomed ? `?from=${from}&to=${from + STEPS_UP_CLOSE}` : ''
  const { data, error } = useResource<Similarity>(`runs/${traceId}/similarity${query}`, { version })
  const zoom = rest.steps.length > STEPS_UP_CLOSE && (
    <button type="button" class="link" onClick={() => setZoomed(!isZoomed)}>
      {isZoomed ? 'Whole run' : 'Zoom to this step'}
    </button>
  )
  const isBlank = data?.cells.every((row) => row.every((cell) => cell === null))
  return (
    <Panel title="Step similarity" aside={zoom}>
      {!data && <Pending error={error} />}
      {data && (isBlank ? <p class="nothing">Unknown: no content was captured.</p> : <Grid map={data} {...rest} />)}
    </Panel>
  )
}
