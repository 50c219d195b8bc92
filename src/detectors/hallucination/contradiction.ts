import { excerpt, matchesOf } from '../../support/text.ts'
import { shareIn, termsOf } from '../../text/terms.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import { type Fault, nameOf } from '../shared/sources/faults.ts'
import { isEvidence, type Place } from '../shared/sources/source-index.ts'
import { CONDITION } from '../shared/sources/vocabulary.ts'
import { fieldMentionsOf } from './fields.ts'
import { hasNegation, polarityOf } from './polarity.ts'

const OPPOSITES = [
  ['grew grow rose rise increase gain higher', 'fell fall decline decrease drop shrank lower'],
  ['won', 'lost'],
  ['profit', 'loss'],
].flatMap(([first = '', second = '']) => {
  const [one, other] = [new Set(termsOf(first)), new Set(termsOf(second))]
  return [
    { said: one, opposite: other },
    { said: other, opposite: one },
  ]
})
const SIDED_TERMS = new Set(OPPOSITES.flatMap(({ said }) => [...said]))

/** "Down 12%" is a fall, though the word alone says nothing. */
const UP_OR_DOWN = /\b(up|down) (?:by |from )?\W?\d|\b(?:is|was|went) (up|down)(?= from|[.,;]|$)/gi
const PASSAGES_SEARCHED = 3
/** How much of the rest of a claim a passage must hold, to be about the same thing. */
const MIN_SHARED = { opposite: 0.65, negation: 0.9 }
const MIN_TERMS = 2
/** A passage that fits nearly as well as the best one may be the one that the claim rests on. */
const RIVAL_OVERLAP = 0.7

export function contradictionFault(answer: Answer, claim: Claim): Fault | undefined {
  if (answer.isStrict) return fieldConflict(answer, claim) ?? wordingConflict(answer, claim)
  // An agent's many records and turns of phrase would make the other tests noisy, and they would cost at every answer.
  const takesASide = sidedTermsOf(claim).some((term) => SIDED_TERMS.has(term))
  return takesASide ? wordingConflict(answer, claim) : undefined
}

function fieldConflict(answer: Answer, claim: Claim): Fault | undefined {
  const mentions = fieldMentionsOf(claim, answer.sources())
  const conflict = mentions.find(({ relation, isInProse }) => relation === 'conflicts' && !isInProse)
  if (!conflict) {
    const unknown = mentions.find(({ relation, isInProse }) => relation === 'unknown' && !isInProse)
    if (!unknown) return undefined
    const message = `The answer speaks of "${unknown.flag.name}", for which ${nameOf(unknown.place)} has no value.`
    return { kind: 'unsupported', claim, place: unknown.place, basis: 'field_unknown', message }
  }
  const { flag, place } = conflict
  return {
    kind: 'contradiction',
    claim,
    place,
    message: `The answer ${conflict.isDenied ? 'denies' : 'affirms'} "${flag.name}", which ${nameOf(place)} gives as ${flag.value}.`,
    basis: 'field_denied',
    details: { field: flag.name, value: flag.value },
  }
}

function wordingConflict(answer: Answer, claim: Claim): Fault | undefined {
  if (CONDITION.test(claim.text)) return undefined
  const matches = answer.sources().search(claim.terms, PASSAGES_SEARCHED)
  const evidence = matches.filter(({ place }) => isEvidence(place.source))
  const [best] = evidence
  if (!best || CONDITION.test(best.place.passage.text)) return undefined
  const rivals = evidence.filter(({ overlap }) => overlap >= best.overlap * RIVAL_OVERLAP).map(({ place }) => place)
  const isOpposite = saysOpposite(claim, best.place, rivals)
  if (!isOpposite && !(answer.isStrict && negates(claim, best.place, rivals))) return undefined
  return {
    kind: 'contradiction',
    claim,
    place: best.place,
    message: `The answer says "${excerpt(claim.text, 100)}", the opposite of the nearest passage of ${nameOf(best.place)}.`,
    // An agent's tools change what they report on, so an earlier result may no longer hold.
    basis:
      answer.isStrict || best.place.source === answer.sources().latestEvidence?.source
        ? 'opposite'
        : 'opposite_of_earlier',
  }
}

function sidedTermsOf({ text, terms }: Pick<Claim, 'text' | 'terms'>): string[] {
  const moves = matchesOf(UP_OR_DOWN, text).map(([, before, after]) => (before ?? after)?.toLowerCase())
  return [...terms, ...moves.map((move) => (move === 'up' ? 'rise' : 'fall'))]
}

function saysOpposite(claim: Claim, { passage }: Place, rivals: readonly Place[]): boolean {
  if (hasNegation(claim.text) || hasNegation(passage.text)) return false
  const holds = (terms: readonly string[], set: ReadonlySet<string>): boolean => terms.some((term) => set.has(term))
  const [claimed, given] = [sidedTermsOf(claim), sidedTermsOf(passage)]
  return OPPOSITES.some(({ said, opposite }) => {
    if (!holds(claimed, said) || holds(claimed, opposite) || !holds(given, opposite)) return false
    if (rivals.some((rival) => holds(sidedTermsOf(rival.passage), said))) return false
    // What moves is named before the verb. The words after it say when, and how much.
    const verb = claim.terms.findIndex((term) => said.has(term))
    const subject = verb > 0 ? claim.terms.slice(0, verb) : claim.terms.filter((term) => !said.has(term))
    return shareIn(subject, new Set(passage.terms)) >= MIN_SHARED.opposite
  })
}

/** The same words, with a negation on one side alone. */
function negates(claim: Claim, { passage }: Place, rivals: readonly Place[]): boolean {
  const isDenial = hasNegation(claim.text)
  if (passage.form !== 'prose' || rivals.some((rival) => hasNegation(rival.passage.text) === isDenial)) return false
  if (claim.terms.length < MIN_TERMS || shareIn(claim.terms, new Set(passage.terms)) < MIN_SHARED.negation) return false
  const [denial, other] = isDenial ? [claim, passage] : [passage, claim]
  const denied = [...polarityOf(denial.text)].filter(([, isDenied]) => isDenied).map(([term]) => term)
  return denied.length > 0 && shareIn(denied, new Set(other.terms)) >= MIN_SHARED.opposite
}
