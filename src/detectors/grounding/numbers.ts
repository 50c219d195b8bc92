import { flatMap, mapDefined } from '../../support/arrays.ts'
import { type Figure, sizeOf } from '../../text/figures/figures.ts'
import { termsOf } from '../../text/terms.ts'
import { type Answer, unadmittedFailureOf } from '../shared/sources/answers.ts'
import { type Claim, isAside } from '../shared/sources/claims.ts'
import { type Fault, madeUpAfter, nameOf, type Rule } from '../shared/sources/faults.ts'
import { isEvidence, type Match } from '../shared/sources/source-index.ts'
import { APPROXIMATELY, CONDITION } from '../shared/sources/vocabulary.ts'
import { attributionFault } from './attribution.ts'
import { isDerived } from './derivation.ts'
import { isInterval } from './intervals.ts'
import { operandsFor } from './operands.ts'
import { distanceOf, type Quotation, quotationsOf } from './quotation.ts'
import { alikeIn, digitsOf, misreportedBy } from './rivals.ts'

const PASSAGES_SEARCHED = 8
const MAX_FIGURES_PER_CLAIM = 40
/** A bare whole number up to this is usually something that the model counted or numbered. */
const MAX_COUNT = 10
/** A claim with fewer terms, such as "$4.2 million", takes its meaning from the question. */
const MIN_OWN_TERMS = 3
/** A passage must share this much with a claim for a differing figure to be a conflict. */
const MIN_CONFLICT_OVERLAP = 0.6
/** A passage is on the claim's matter if it fits nearly as well as the best one. */
const ON_TOPIC = 0.8
const HEDGE_LENGTH = 20
/** Among more figures of its kind, one that an agent adds is most likely worked out from them. */
const MAX_FIGURES_BESIDE_ADDED = 2

/** `number` and `attribution` faults of one claim. */
export function figureFaults(answer: Answer, claim: Claim, tolerance: number, isEnglish: boolean): Fault[] {
  const figures = claim.figures.filter((figure) => isCheckable(figure, claim)).slice(0, MAX_FIGURES_PER_CLAIM)
  return mapDefined(figures, (written) => {
    const sources = answer.sources()
    const isHedged = APPROXIMATELY.test(claim.text.slice(Math.max(0, written.start - HEDGE_LENGTH), written.start))
    const readings = readingsOf(written, isEnglish).map((figure) =>
      isHedged ? { ...figure, step: lastSignificantPlace(figure) } : figure,
    )
    const quotations = flatMap(readings, (figure) => quotationsOf(figure, sources))
    if (quotations.length > 0) return isEnglish ? attributionFault(answer, claim, written, quotations) : undefined

    // The search for a calculation is the dearest step, so it is made only for a figure that would be reported.
    const afterCalls = answer.isStrict ? undefined : faultAfterCalls(answer, claim, readings.at(-1) ?? written)
    if (!answer.isStrict && !afterCalls) return undefined

    const matches = sources.search([...claim.terms, ...termsOf(answer.question)], PASSAGES_SEARCHED)
    const ownMatches = claim.terms.length < MIN_OWN_TERMS ? matches : sources.search(claim.terms, PASSAGES_SEARCHED)
    const rivals = rivalsOf(answer, written, ownMatches)
    // A figure that is as precise as its source's claims to be that figure.
    const isTolerated = (figure: Figure, rival: Quotation): boolean =>
      (isHedged || digitsOf(figure).length < digitsOf(rival.figure).length) &&
      distanceOf(figure, rival, sources) <= tolerance
    const isExplained = (figure: Figure): boolean =>
      [...rivals, ...alikeIn(answer.turn.places, figure)].some((rival) => isTolerated(figure, rival)) ||
      isInterval(answer, claim, figure, matches) ||
      isDerived(figure, operandsFor(answer, claim, figure, matches), `${answer.question} ${claim.text}`)
    if (readings.some(isExplained)) return undefined
    if (afterCalls) return afterCalls

    const [rival] = rivals.sort((a, b) => distanceOf(written, a, sources) - distanceOf(written, b, sources))
    const overlap = ownMatches.find(({ place }) => place === rival?.where)?.overlap ?? 0
    return numberFault(claim, written, overlap >= MIN_CONFLICT_OVERLAP ? 'figure_differs' : 'figure_unsourced', rival)
  })
}

/** An agent may add what it knows and what it works out, but not in place of what a tool gave or failed to give. */
function faultAfterCalls(answer: Answer, claim: Claim, figure: Figure): Fault | undefined {
  if (CONDITION.test(claim.text)) return undefined
  const rival = misreportedBy(answer, claim, figure)
  if (rival) return numberFault(claim, figure, 'figure_misreported', rival)
  const { turn } = answer
  const failure = unadmittedFailureOf(answer)
  const isLone = turn.places.length > 0 && alikeIn(turn.places, figure).length <= MAX_FIGURES_BESIDE_ADDED
  if (failure && (turn.isFruitless || (figure.unit && isLone)))
    return { ...numberFault(claim, figure, 'figure_after_failure'), ...madeUpAfter(failure, figure.text) }
  return figure.unit && isLone ? numberFault(claim, figure, 'figure_added') : undefined
}

function numberFault(claim: Claim, figure: Figure, basis: Rule, rival?: Quotation): Fault {
  const isConflict = rival !== undefined && basis !== 'figure_unsourced'
  return {
    kind: 'number',
    claim,
    basis,
    place: rival?.where,
    message: isConflict
      ? `The answer gives ${figure.text} where ${nameOf(rival.where)} gives ${rival.figure.text}.`
      : `The answer gives ${figure.text}, which no source gives and no calculation from their figures explains.`,
    advice: isConflict
      ? `Have the model quote ${rival.figure.text} from ${nameOf(rival.where)} as it stands, or put it in from code.`
      : undefined,
    details: { figure: figure.text, nearest_figure: rival?.figure.text },
  }
}

function isCheckable(figure: Figure, claim: Claim): boolean {
  if (figure.role !== 'quantity' || figure.amount === 0 || isAside(claim, figure.start)) return false
  const isCount = figure.step === 1 && !figure.unit && sizeOf(figure) <= MAX_COUNT
  return !isCount || claim.text === figure.text
}

/** Outside English, "3.800" may be thousands. */
function readingsOf(figure: Figure, isEnglish: boolean): Figure[] {
  return figure.otherReading && !isEnglish ? [figure, { ...figure, ...figure.otherReading }] : [figure]
}

/** "About 1,200" is good to the hundreds. */
function lastSignificantPlace({ amount, step }: Figure): number {
  let place = step
  while (place >= 1 && amount % (place * 10) === 0) place *= 10
  return place
}

/** The like figures of the passages that fit the claim best. Among all figures, one is always near. */
function rivalsOf(answer: Answer, claimed: Figure, matches: readonly Match[]): Quotation[] {
  const withFigures = matches.filter(({ place }) => isEvidence(place.source) && alikeIn([place], claimed).length > 0)
  const onTopic = withFigures.filter(({ overlap }) => overlap >= ON_TOPIC * (withFigures[0]?.overlap ?? 0))
  // An answer in another language than its sources shares no word with them.
  return alikeIn(
    onTopic.length > 0 ? onTopic.map(({ place }) => place) : answer.sources().places.slice(-PASSAGES_SEARCHED),
    claimed,
  )
}
