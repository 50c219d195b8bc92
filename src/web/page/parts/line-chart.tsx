import type { VNode } from 'preact'
import { useMemo } from 'preact/hooks'
import { extent } from '../format.ts'

interface Props {
  readonly label: string
  /** Null leaves a point out. */
  readonly values: readonly (number | null)[]
  /** The values at the bottom and at the top. */
  readonly range: readonly [number, number]
  readonly format: (value: number) => string
  /** The indexes to shade, from the first to the last. */
  readonly shaded?: readonly [number, number]
  readonly selected?: number
  readonly onSelect?: (index: number) => void
}

const WIDTH = 400
const HEIGHT = 100

/** The lowest and highest value in each column, so that a long run's peaks and drops survive. */
function pointsOf(values: Props['values'], xOf: (index: number) => number, yOf: (value: number) => number): string[] {
  const columns = new Map<number, [number, number]>()
  for (const [index, value] of values.entries()) {
    if (value === null) continue
    const x = Math.round(xOf(index))
    const [low, high] = columns.get(x) ?? [value, value]
    columns.set(x, [Math.min(low, value), Math.max(high, value)])
  }
  return [...columns].flatMap(([x, ends]) => ends.map((value) => `${x},${yOf(value).toFixed(1)}`))
}

export function LineChart({ label, values, range: [low, high], format, shaded, selected, onSelect }: Props): VNode {
  const slot = WIDTH / values.length
  const xOf = (index: number) => (index + 0.5) * slot
  const yOf = (value: number) => HEIGHT * (high > low ? 1 - (value - low) / (high - low) : 0.5)
  const points = useMemo(() => pointsOf(values, xOf, yOf), [values, low, high])
  const onPointerDown = (event: PointerEvent): void => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect()
    onSelect?.(Math.min(values.length - 1, Math.floor(((event.clientX - left) / width) * values.length)))
  }
  const value = selected === undefined ? null : (values[selected] ?? null)
  return (
    <div class="line-chart">
      <div class="scale">
        <span>{format(high)}</span>
        <span>{format(low)}</span>
      </div>
      <div class={onSelect ? 'plot selectable' : 'plot'} onPointerDown={onPointerDown}>
        <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none" role="img" aria-label={label}>
          {shaded && <rect x={shaded[0] * slot} width={(shaded[1] - shaded[0] + 1) * slot} height={HEIGHT} />}
          <polyline points={points.join(' ')} />
        </svg>
        {selected !== undefined && value !== null && (
          <i style={{ left: extent(xOf(selected) / WIDTH), top: extent(yOf(value) / HEIGHT) }} />
        )}
      </div>
    </div>
  )
}
