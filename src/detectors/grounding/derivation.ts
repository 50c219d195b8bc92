import { flatMap } from '../../support/arrays.ts'
import { type Figure, sizeOf } from '../../text/figures/figures.ts'
import { PERCENT } from '../../text/figures/units.ts'
import type { Operands, Series } from './operands.ts'

interface Calculation {
  /** Words in the question or the claim that call for it. */
  readonly cue: RegExp
  /** `ratio`: its result has no scale, and may be given as a percentage. */
  readonly result: 'amount' | 'ratio'
  ofPair(a: number, b: number): number[]
  ofRun?(sum: number, count: number): number
}

const CHANGE =
  /\b(?:chang|differ|increas|decreas|declin|gr[eo]w|r[io]se|f[ae]ll|drop|gain|reduc|more|less|fewer|higher|lower|up\b|down\b|sav|remain|left|exclud|without|gap|exceed|refund|extra|additional|cheaper|added|lost|cut\b|ahead|behind|longer|shorter)/i

const CALCULATIONS: readonly Calculation[] = [
  {
    cue: /\b(?:total|sum|combined|together|altogether|overall|in all|both|spen[dt]|cumulative)/i,
    result: 'amount',
    ofPair: (a, b) => [a + b, a - b],
    ofRun: (sum) => sum,
  },
  { cue: CHANGE, result: 'amount', ofPair: (a, b) => [a - b, a + b] },
  {
    cue: /\b(?:average|mean)\b/i,
    result: 'amount',
    ofPair: (a, b) => [(a + b) / 2, (a - b) / 2],
    ofRun: (sum, count) => sum / count,
  },
  { cue: CHANGE, result: 'ratio', ofPair: (a, b) => [(a - b) / b, (a - b) / a] },
  {
    cue: /\b(?:ratio|proportion|percent|share|fraction|portion|margin|times|per\b|each|out of)|% of/i,
    result: 'ratio',
    ofPair: (a, b) => [a / b, b / a],
  },
  {
    cue: /\b(?:proportion|share|fraction|portion|of (?:all|the total|total))\b/i,
    result: 'ratio',
    ofPair: (a, b) => [a / (a + b), b / (a + b)],
  },
  {
    cue: /\b(?:each|per|times|costs?|price|pay|worth)\b|[×*]/i,
    result: 'amount',
    ofPair: (a, b) => [a * b, a / b, b / a],
  },
  {
    cue: /%|\b(?:percent|tax|tip|discount|interest|vat)/i,
    result: 'amount',
    ofPair: (a, b) => [(a * b) / 100, a * (1 + b / 100), a * (1 - b / 100), b * (1 + a / 100), b * (1 - a / 100)],
  },
]

/** The most matches that luck alone may be expected to give, for a calculation that the words call for, or not. */
const MAX_LUCK_WHEN_CUED = 0.15
const MAX_LUCK_UNCUED = 0.01
/** Results within this factor of the figure show how crowded its neighbourhood is. */
const NEIGHBOURHOOD = 1.5
const MAX_POOLED = 80
const MAX_SECOND_ORDER = 16
/** A little over half a step, since operands are often rounded too. */
const ROUNDING = 0.55

export function callsForCalculation(words: string): boolean {
  return CALCULATIONS.some(({ cue }) => cue.test(words))
}

/**
 * Whether the figure is computed from the operands, to its last digit. With enough operands anything can be
 * computed, so the search widens in stages, and a match counts only while luck would seldom have given one.
 */
export function isDerived(figure: Figure, operands: Operands, words: string): boolean {
  const scales = scalesOf(figure, operands)
  const cued = CALCULATIONS.filter(({ cue }) => cue.test(words))
  const ratioScales = ratioScalesOf(figure)
  const search = (calculations: readonly Calculation[], maxLuck: number): boolean => {
    let luck = 0
    for (const stage of stagesOf(operands, maxLuck === MAX_LUCK_WHEN_CUED && cued.length > 1)) {
      let isFound = false
      for (const calculation of calculations) {
        const factors = calculation.result === 'ratio' ? ratioScales : scales
        if (factors.length === 0) continue
        const tally = tallyOf(figure, factors, stage, calculation)
        luck += tally.luck
        if (luck > maxLuck) return false
        isFound ||= tally.isFound
      }
      if (isFound) return true
    }
    return false
  }
  return cued.some((one) => search([one], MAX_LUCK_WHEN_CUED)) || search(CALCULATIONS, MAX_LUCK_UNCUED)
}

function* stagesOf({ closest, around }: Operands, withSecondOrder: boolean): Generator<readonly (readonly number[])[]> {
  const values = (series: Series): number[] => series.map((figure) => (figure.isNegative ? -1 : 1) * sizeOf(figure))
  const pooled = (all: readonly Series[]): number[] => [...new Set(flatMap(all, values))].slice(0, MAX_POOLED)
  yield closest.map(values)
  yield [pooled(closest)]
  yield around.map(values)
  yield [pooled([...closest, ...around])]
  if (withSecondOrder) yield [subtotalsOf(closest.map(values))]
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
  for (const result of results) {
    for (const factor of factors) {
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
