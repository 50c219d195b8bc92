import { type Figure, readFigures } from '../../text/figures/figures.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Match, Place } from '../shared/sources/source-index.ts'
import { quotationsOf } from './quotation.ts'

/** Figures that belong together, in their order: a row, a column, a sentence. */
export type Series = readonly Figure[]

/** The figures from which a claim's figure may have been computed. */
export interface Operands {
  /** Those that its own claim shows as the working. */
  readonly stated: Series
  /** Those of the passages that fit best, of the question, and of the answer so far. */
  readonly closest: readonly Series[]
  /** The rows and columns around those passages. */
  readonly around: readonly Series[]
}

const CLOSEST_PASSAGES = 3
const ROWS_AROUND = 20
const SENTENCES_AROUND = 2
const MAX_SERIES_LENGTH = 24
const MAX_PLACES = 60
const EARLIER_CLAIMS = 12
const KEY_LENGTH = 24

export function operandsFor(answer: Answer, claim: Claim, figure: Figure, matches: readonly Match[]): Operands {
  const sources = answer.sources()
  const best = matches.map(({ place }) => place).filter(hasQuantities)
  const neighbours = matches.flatMap(({ place }) =>
    sources.around(place, place.passage.form === 'prose' ? SENTENCES_AROUND : ROWS_AROUND),
  )
  const latest = sources.places
    .slice(-MAX_PLACES)
    .filter(({ passage }) => passage.form !== 'prose' || best.length === 0)
  const places = [...new Set([...best, ...neighbours, ...latest])]
    .filter(hasQuantities)
    .slice(0, MAX_PLACES)
    .sort((a, b) => a.order - b.order)

  // Only what came before counts, or three invented figures that add up would each explain the others.
  const position = answer.claims.indexOf(claim)
  const earlier = answer.claims
    .slice(Math.max(0, position - EARLIER_CLAIMS), position)
    .flatMap(({ figures }) => figures)
  const stated = [...earlier, ...claim.figures.filter(({ start }) => start < figure.start)]
  const closest = best.slice(0, CLOSEST_PASSAGES)
  const isOperand = (other: Figure): boolean =>
    other.start < figure.start || (other.start > figure.start && quotationsOf(other, sources).length > 0)
  return {
    stated: quantitiesOf(claim.figures).filter(isOperand),
    closest: [
      ...closest.map(({ passage }) => passage.figures),
      ...columnsOf(closest),
      stated.slice(-MAX_SERIES_LENGTH),
      readFigures(answer.question).figures,
    ].map(quantitiesOf),
    around: [...places.map(({ passage }) => passage.figures), ...columnsOf(places)].map(quantitiesOf),
  }
}

function hasQuantities({ passage }: Place): boolean {
  return quantitiesOf(passage.figures).length > 0
}

function quantitiesOf(figures: readonly Figure[]): Series {
  return figures.filter(({ role }) => role === 'quantity' || role === 'word').slice(0, MAX_SERIES_LENGTH)
}

/** A table's columns, and the values that one field has in successive records or lines. */
function columnsOf(places: readonly Place[]): Figure[][] {
  const columns = new Map<string, Figure[]>()
  for (const { passage } of places) {
    for (const figure of passage.figures) {
      const before = passage.text.slice(0, figure.start)
      const field = /(\w+)\W{0,2}:\W{0,3}$/.exec(before.slice(-KEY_LENGTH))?.[1]
      const key = passage.form === 'row' ? String(before.split(/[|\t]/).length) : field
      if (key !== undefined) columns.set(key, [...(columns.get(key) ?? []), figure])
    }
  }
  return [...columns.values()]
}
