import { flatMap } from '../../support/arrays.ts'
import { type Figure, sizeOf } from '../../text/figures/figures.ts'
import { convert, MONEY, PERCENT, unitsLike } from '../../text/figures/units.ts'
import type { Mention } from '../shared/sources/figure-index.ts'
import type { Place, SourceIndex } from '../shared/sources/source-index.ts'

export type Quotation = Mention<Place>

const IMPLIED_SCALES = [1e3, 1e6, 1e9]
/** "1 million" is not a rounding of 1.4 million, whatever arithmetic says. */
const MAX_ROUNDING = 0.15
const FLOAT_SLACK = 1e-9

/** The places where the sources give this figure, but for rounding, in any spelling, scale or unit. */
export function quotationsOf(claimed: Figure, sources: SourceIndex): Quotation[] {
  const size = sizeOf(claimed)
  const { unit } = claimed
  const inOtherUnits = unit ? unitsLike(unit).map((other) => convert(size, unit, other)) : []
  const margin = size === 0 ? 0 : (2 * roundingOf(claimed)) / size
  const mentions = new Set(flatMap(new Set([size, ...inOtherUnits]), (value) => sources.figures.near(value, margin)))
  return [...mentions].filter((mention) => isRoundingOf(claimed, mention, sources))
}

export function isRoundingOf(claimed: Figure, given: Quotation, sources: SourceIndex): boolean {
  return valuesOf(given, claimed, sources).some((value) => Math.abs(value - sizeOf(claimed)) <= roundingOf(claimed))
}

/** How far a figure is from a source's, as a share, on the reading that brings them nearest. */
export function distanceOf(claimed: Figure, given: Quotation, sources: SourceIndex): number {
  return Math.min(
    ...valuesOf(given, claimed, sources).map(
      (value) => Math.abs(value - sizeOf(claimed)) / Math.min(value, sizeOf(claimed)),
    ),
  )
}

function roundingOf(figure: Figure): number {
  const size = sizeOf(figure)
  return Math.min((figure.step * (figure.scale ?? 1)) / 2, size * MAX_ROUNDING) + size * FLOAT_SLACK
}

/** Whether two figures could measure the same thing. A table's or a record's figures often lack their unit. */
export function areAlike(a: Figure, b: Figure): boolean {
  if (a.unit && b.unit) return a.unit.dimension === b.unit.dimension
  return (a.unit ?? b.unit)?.dimension !== PERCENT.dimension
}

/** What a source's figure may stand for, in the claim's unit. */
function valuesOf({ figure, where }: Mention<Place>, claimed: Figure, sources: SourceIndex): number[] {
  const size = sizeOf(figure)
  if (figure.role === 'label' || (figure.role === 'year' && where.passage.form !== 'record')) return [size]
  const values = [size]
  if (figure.unit && claimed.unit?.dimension === figure.unit.dimension)
    values.push(convert(size, figure.unit, claimed.unit))
  if (figure.role === 'word') return values
  if (figure.unit && claimed.unit && !areAlike(figure, claimed)) return figure.amount === claimed.amount ? values : []
  const isData = where.passage.form !== 'prose'
  if (figure.scale === undefined && (isData || sources.hasScaleNote) && figure.unit?.dimension !== PERCENT.dimension) {
    // An answer may restate a table's thousands as millions, but gives no more digits than the table has.
    const finest = (claimed.step * (claimed.scale ?? 1)) / figure.step
    const scales = IMPLIED_SCALES.filter(
      (scale) => scale === claimed.scale || scale <= finest || claimed.scale === undefined,
    )
    values.push(...scales.map((scale) => size * scale))
  }
  if (claimed.scale === undefined && claimed.unit === undefined) values.push(figure.amount)
  if (claimed.unit?.dimension === PERCENT.dimension && !figure.unit && size < 1) values.push(size * 100)
  if (figure.unit?.dimension === PERCENT.dimension && !claimed.unit) values.push(size / 100)
  // A record seldom says which scale of temperature it uses.
  if (claimed.unit?.dimension === 'temperature' && !figure.unit)
    for (const unit of unitsLike(claimed.unit)) values.push(convert(size, unit, claimed.unit))
  const mayBeCents = isData && !figure.unit && figure.step === 1 && (claimed.step < 1 || size % 100 === 0)
  if (mayBeCents && claimed.unit?.dimension === MONEY.dimension) values.push(size / 100)
  return values
}
