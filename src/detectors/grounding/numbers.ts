import { type Figure, sizeOf } from '../../text/figures/figures.ts'
import type { Passage } from '../../text/passages.ts'
import { termsOf } from '../../text/terms.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Fault } from '../shared/sources/faults.ts'
import { isEvidence, type Match } from '../shared/sources/source-index.ts'
import { attributionFault } from './attribution.ts'
import { callsForCalculation, isDerived } from './derivation.ts'
import { isInterval } from './intervals.ts'
import { operandsFor } from './operands.ts'
import { areAlike, quotationsOf } from './quotation.ts'

const PASSAGES_SEARCHED = 8
const MAX_FIGURES_PER_CLAIM = 40
/** A bare whole number up to this is usually something that the model counted or numbered. */
const MAX_COUNT = 10
/** A claim with fewer terms, such as "$4.2 million", takes its meaning from the question. */
const MIN_OWN_TERMS = 3
/** After a tool call, a passage must share this much with a claim for a differing figure to be a conflict. */
const MIN_CONFLICT_OVERLAP = 0.6
/** A passage is on the claim's matter if it fits nearly as well as the best one. */
const ON_TOPIC = 0.8
const HEDGE =
  /(?:\b(?:about|around|approx\w*\.?|roughly|nearly|almost|some|circa|close to|over|under|than|least)|[~≈]) ?\W{0,2}$/i
const HEDGE_LENGTH = 20
const CONFIDENCE = { conflicting: 0.8, unsourced: 0.65 }

/** `number` and `attribution` faults of one claim. */
export function figureFaults(answer: Answer, claim: Claim, tolerance: number, isComparable: boolean): Fault[] {
  const figures = claim.figures.filter((figure) => isCheckable(figure, claim)).slice(0, MAX_FIGURES_PER_CLAIM)
  if (figures.length === 0) return []
  const sources = answer.sources()
  const matches = sources.search([...claim.terms, ...termsOf(answer.question)], PASSAGES_SEARCHED)
  const ownMatches = claim.terms.length < MIN_OWN_TERMS ? matches : sources.search(claim.terms, PASSAGES_SEARCHED)
  const withFigures = ownMatches.filter(
    ({ place }) => isEvidence(place.source) && place.passage.figures.some(({ role }) => role === 'quantity'),
  )
  const onTopic = withFigures
    .filter(({ overlap }) => overlap >= ON_TOPIC * (withFigures[0]?.overlap ?? 0))
    .map(({ place }) => place)
  const words = `${answer.question} ${claim.text}`

  return figures.flatMap((written): Fault | Fault[] => {
    const isHedged = HEDGE.test(claim.text.slice(Math.max(0, written.start - HEDGE_LENGTH), written.start))
    const figure = isHedged ? { ...written, step: lastSignificantPlace(written) } : written
    const quotations = quotationsOf(figure, sources, tolerance, isComparable)
    const exact = quotations.filter(({ isExact }) => isExact)
    if (exact.length > 0) return (isComparable && attributionFault(answer, claim, figure, exact)) || []
    // Among many figures one is always within the tolerance, so it has to be in a passage on the same matter.
    const isOnTopic = quotations.some(({ where }) => onTopic.includes(where))
    if (quotations.length > 0 && (isOnTopic || isHedged || !isComparable)) return []
    if (isInterval(answer, claim, figure, matches)) return []
    if (isDerived(figure, operandsFor(answer, claim, figure, matches), words)) return []

    const rival = rivalOf(figure, ownMatches)
    const isConflict =
      rival !== undefined &&
      (rival.overlap >= MIN_CONFLICT_OVERLAP || hasSameLabel(claim, figure, rival.place.passage, rival.figure))
    const isReadable =
      isComparable || (figure.unit !== undefined && !sources.hasMyriads && !/[^\p{sc=Latin}\P{L}]/u.test(claim.text))
    const isFirm = answer.isStrict || (isConflict && !callsForCalculation(claim.text))
    return {
      kind: 'number',
      claim,
      place: rival?.place,
      message: `The answer gives ${figure.text}, which no source gives and no calculation from their figures explains.`,
      confidence: isConflict ? CONFIDENCE.conflicting : CONFIDENCE.unsourced,
      isWeak: !isFirm || !isReadable,
      details: { figure: figure.text, nearest_figure: rival?.figure.text },
    }
  })
}

/** "Your balance is $20" against `balance: 18`. */
function hasSameLabel(claim: Claim, claimed: Figure, passage: Passage, given: Figure): boolean {
  const label = termsOf(claim.text.slice(0, claimed.start)).at(-1)
  return label !== undefined && label === termsOf(passage.text.slice(0, given.start)).at(-1)
}

function isCheckable(figure: Figure, claim: Claim): boolean {
  if (figure.role !== 'quantity' || figure.amount === 0) return false
  const isCount = figure.step === 1 && !figure.unit && sizeOf(figure) <= MAX_COUNT
  return !isCount || claim.text === figure.text
}

/** "About 1,200" is good to the hundreds. */
function lastSignificantPlace({ amount, step }: Figure): number {
  let place = step
  while (place >= 1 && amount % (place * 10) === 0) place *= 10
  return place
}

/** The figure that the best-fitting passage gives in its place. */
function rivalOf(claimed: Figure, matches: readonly Match[]): (Match & { figure: Figure }) | undefined {
  const distance = (figure: Figure): number =>
    Math.min(...[sizeOf(claimed), claimed.amount].map((value) => Math.abs(Math.log(sizeOf(figure) / value))))
  for (const match of matches.filter(({ place }) => isEvidence(place.source))) {
    const alike = match.place.passage.figures.filter(
      (figure) => figure.role === 'quantity' && areAlike(figure, claimed),
    )
    const [figure] = alike.sort((a, b) => distance(a) - distance(b))
    if (figure) return { ...match, figure }
  }
  return undefined
}
