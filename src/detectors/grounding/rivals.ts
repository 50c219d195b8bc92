import { flatMap } from '../../support/arrays.ts'
import { type Figure, sizeOf } from '../../text/figures/figures.ts'
import { PERCENT } from '../../text/figures/units.ts'
import { shareIn, termsOf } from '../../text/terms.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Place } from '../shared/sources/source-index.ts'
import { areAlike, distanceOf, isRoundingOf, type Quotation } from './quotation.ts'

/** The last words before a figure say what it measures. */
const LABEL_TERMS = 3
const MIN_LABEL_SHARE = 0.5
/** With no label in common, as between two languages, a figure stands for another only among so few, and so near. */
const UNLABELLED = { maxFigures: 4, maxDistance: 4, maxClaims: 4 }
/** A slip of one or two digits shows only in a figure with this many. */
const MIN_SLIP_DIGITS = 4
const MAX_RECORDS = 50

/** The quantities in some passages that could measure the same thing as a claim's. */
export function alikeIn(places: readonly Place[], claimed: Figure): Quotation[] {
  return flatMap(places, (where) =>
    where.passage.figures
      .filter((figure) => figure.role === 'quantity' && figure.amount > 0 && areAlike(figure, claimed))
      .map((figure) => ({ figure, where })),
  )
}

/**
 * The figure in the turn's results that the claim's stands in place of. The answer gives it nowhere, and it is the only
 * one that fits: among several prices, an unknown one may be their sum.
 */
export function misreportedBy(answer: Answer, claim: Claim, claimed: Figure): Quotation | undefined {
  const sources = answer.sources()
  // A record gives a percentage as a bare number.
  const bare = claimed.unit?.dimension === PERCENT.dimension ? { ...claimed, unit: undefined } : undefined
  const places = namedAmong(answer.turn.places, claim)
  const alike = alikeIn(places, claimed)
  const unitless = bare
    ? alikeIn(places, bare).filter(({ figure, where }) => !figure.unit && where.passage.form === 'record')
    : []
  const stated = flatMap(answer.claims, ({ figures }) => figures)
  const isLeftOut = (given: Quotation): boolean => !stated.some((figure) => isRoundingOf(figure, given, sources))
  const only = (fitting: readonly Quotation[]): Quotation | undefined =>
    new Set(fitting.map(({ figure }) => sizeOf(figure))).size === 1 ? fitting.find(isLeftOut) : undefined

  const swapped = only(alike.filter(({ figure }) => hasSwappedDigits(claimed, figure)))
  if (swapped) return swapped

  const said = new Set(claim.terms)
  const candidates = [...alike, ...unitless]
  const fits = candidates.map((given) => shareIn(labelOf(given), said))
  const bestFit = Math.max(MIN_LABEL_SHARE, ...fits)
  const labelled = candidates.filter((_, index) => fits[index] === bestFit)
  if (labelled.length > 0) return only(labelled)

  if (alike.length > UNLABELLED.maxFigures || answer.claims.length > UNLABELLED.maxClaims) return undefined
  // Beside figures that it quotes, an answer's other figures are more likely its own.
  const isAlone = stated.filter(({ role }) => role === 'quantity').length === 1
  const mayBeMeant = (given: Quotation): boolean =>
    (isAlone || (given.figure.unit !== undefined && claimed.unit !== undefined)) &&
    distanceOf(claimed, given, sources) <= UNLABELLED.maxDistance
  return only(alike.filter((given) => isLeftOut(given) && mayBeMeant(given)))
}

/** Of several records, the one that a claim with a single figure names, if it names just one. Otherwise all. */
function namedAmong(places: readonly Place[], claim: Claim): readonly Place[] {
  if (places.length > MAX_RECORDS || claim.figures.filter(({ role }) => role !== 'label').length > 1) return places
  const isOwn = (name: string): boolean => places.filter(({ passage }) => passage.terms.includes(name)).length === 1
  const named = places.filter(
    ({ passage }) =>
      passage.form !== 'prose' && passage.names.some((name) => claim.terms.includes(name) && isOwn(name)),
  )
  return named.length === 1 ? named : places
}

/** Without its zeros at either end. */
export function digitsOf({ amount }: Figure): string {
  return amount.toExponential().replace(/\.|e.*/g, '')
}

function hasSwappedDigits(claimed: Figure, given: Figure): boolean {
  const [one, other] = [digitsOf(claimed), digitsOf(given)]
  const at = [...one].findIndex((digit, index) => digit !== other[index])
  const swapped = one.slice(0, at) + one.charAt(at + 1) + one.charAt(at) + one.slice(at + 2)
  return one.length >= MIN_SLIP_DIGITS && at >= 0 && swapped === other
}

/** A field's key, or the words that lead up to a figure in prose. */
function labelOf({ figure, where: { passage } }: Quotation): string[] {
  const before = passage.text.slice(0, figure.start)
  return termsOf(before.slice(before.search(/[^,;]*$/))).slice(-LABEL_TERMS)
}
