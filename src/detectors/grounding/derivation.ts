import { flatMap } from '../../support/arrays.ts'
import { type Figure, sizeOf } from '../../text/figures/figures.ts'
import { PERCENT } from '../../text/figures/units.ts'
import type { Operands, Series } from './operands.ts'

interface Calculation {
  /** Stems in the question or the claim that call for it. */
  readonly cue?: RegExp
  /** `ratio`: its result has no scale, and may be given as a percentage. */
  readonly result: 'amount' | 'ratio'
  ofPair(a: number, b: number): number[]
  ofRun?(sum: number, count: number): number
}

const CHANGE = /chang|differ|crease|grow|more|less|cambi|änder|[变增减]/i
const RATIO = /\bratio|propor|percent|share|porcent|anteil|[比占]/i

/** From the commonest to the rarest. */
const CALCULATIONS: readonly Calculation[] = [
  { cue: CHANGE, result: 'amount', ofPair: (a, b) => [a - b] },
  { cue: CHANGE, result: 'ratio', ofPair: (a, b) => [(a - b) / b, (a - b) / a] },
  { cue: /total|\bsum|gesamt|[总共]/i, result: 'amount', ofPair: (a, b) => [a + b], ofRun: (sum) => sum },
  {
    cue: /average|promedio|schnitt|均/i,
    result: 'amount',
    ofPair: (a, b) => [(a + b) / 2, (a - b) / 2],
    ofRun: (sum, count) => sum / count,
  },
  { cue: RATIO, result: 'ratio', ofPair: (a, b) => [a / b, b / a] },
  { result: 'amount', ofPair: (a, b) => [a * b, a / b, b / a] },
  { cue: RATIO, result: 'ratio', ofPair: (a, b) => [a / (a + b), b / (a + b)] },
  {
    result: 'amount',
    ofPair: (a, b) => [(a * b) / 100, a * (1 + b / 100), a * (1 - b / 100), b * (1 + a / 100), b * (1 - a / 100)],
  },
]

/** The most matches that luck alone may be expected to give, for a calculation that the words call for, and for any. */
const MAX_LUCK = { cued: 0.15, any: 0.01 }
/** Results within this factor of the figure show how crowded its neighbourhood is. */
const NEIGHBOURHOOD = 1.5
const MAX_POOLED = 40
const MAX_SECOND_ORDER = 16
/** A little over half a step, since operands are often rounded too. */
const ROUNDING = 0.55

/**
 * Whether the figure is computed from the operands, to its last digit. With enough operands anything can be
 * computed, so the search widens in stages, and a match counts only while luck would seldom have given one.
 */
export function isDerived(figure: Figure, operands: Operands, words: string): boolean {
  const scales = { amount: scalesOf(figure, operands), ratio: ratioScalesOf(figure) }
  const search = (calculations: readonly Calculation[], maxLuck: number): boolean => {
    let luck = 0
    for (const stage of stagesOf(operands)) {
      for (const calculation of calculations.filter(({ result }) => scales[result].length > 0)) {
        const tally = tallyOf(figure, scales[calculation.result], stage, calculation)
        luck += tally.luck
        if (luck > maxLuck) return false
        if (tally.isFound) return true
      }
    }
    return false
  }
  return (
    CALCULATIONS.some((one) => one.cue?.test(words) && search([one], MAX_LUCK.cued)) ||
    search(CALCULATIONS, MAX_LUCK.any)
  )
}

function* stagesOf({ stated, closest, around }: Operands): Generator<readonly (readonly number[])[]> {
  const values = (series: Series): number[] => series.map((figure) => (figure.isNegative ? -1 : 1) * sizeOf(figure))
  const pooled = (all: readonly Series[]): number[] => [...new Set(flatMap(all, values))].slice(0, MAX_POOLED)
  yield [values(stated)]
  yield closest.map(values)
  yield [pooled(closest)]
  yield around.map(values)
  yield [subtotalsOf(closest.map(values))]
  yield [pooled([...closest, ...around])]
}

/** For a change in an average, or a ratio of totals. */
function subtotalsOf(all: readonly (readonly number[])[]): number[] {
  const sums = all.flatMap((series) => series.slice(1).map((value, index) => value + (series[index] ?? 0)))
  return sums.slice(0, MAX_SECOND_ORDER).flatMap((sum) => [sum, sum / 2])
}

function tallyOf(
  figure: Figure,
  factors: readonly number[],
  stage: readonly (readonly number[])[],
  calculation: Calculation,
): { isFound: boolean; luck: number } {
  const { amount, step } = figure
  const neighbours = new Set<number>()
  let isFound = false
  const results: number[] = []
  for (const series of stage) addResults(results, series, calculation)
  // Adding a small figure to a large one explains nothing: it gives the large one, at a scale that is not its own.
  const telling = factors.filter(
    (factor) =>
      factor <= 1 ||
      !stage.some((series) => series.some((value) => Math.abs(value / factor - amount) <= step * ROUNDING)),
  )
  for (const result of results) {
    for (const factor of telling) {
      const value = Math.abs(result) / factor
      if (Math.abs(value - amount) <= step * ROUNDING) isFound = true
      else if (value > amount / NEIGHBOURHOOD && value < amount * NEIGHBOURHOOD) neighbours.add(value)
    }
  }
  const width = amount * (NEIGHBOURHOOD - 1 / NEIGHBOURHOOD)
  return { isFound, luck: amount === 0 ? 0 : (neighbours.size * step * 2 * ROUNDING) / width }
}

function addResults(results: number[], series: readonly number[], { ofPair, ofRun }: Calculation): void {
  for (let index = 0; index < series.length; index++) {
    const first = series[index] as number
    let sum = first
    let unsigned = Math.abs(first)
    for (let count = 2; index + count <= series.length; count++) {
      const next = series[index + count - 1] as number
      for (const result of ofPair(first, next)) results.push(result)
      sum += next
      unsigned += Math.abs(next)
      if (ofRun) results.push(ofRun(sum, count), ofRun(unsigned, count))
    }
  }
}

/** What one of the figure's units may be in the operands' terms: a table in thousands does not say so in each cell. */
function scalesOf({ scale }: Figure, { closest, around }: Operands): number[] {
  const operands = flatMap([...closest, ...around], (series) => series)
  if (scale === undefined) return [...new Set([1, ...operands.map((operand) => operand.scale ?? 1)])]
  const hasBare = operands.some(
    (operand) => operand.scale === undefined && operand.unit?.dimension !== PERCENT.dimension,
  )
  return hasBare ? [...new Set([scale, Math.max(1, scale / 1e3), 1])] : [scale]
}

function ratioScalesOf({ unit, scale }: Figure): number[] {
  if (unit?.dimension === PERCENT.dimension) return [unit.size / 100]
  return unit || scale ? [] : [1, 0.01]
}
