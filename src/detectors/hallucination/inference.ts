import { type Models, ModelUnavailableError } from '../../models/types.ts'
import { mapDefined } from '../../support/arrays.ts'
import { excerpt } from '../../support/text.ts'
import type { ModelContext } from '../detector.ts'
import { toHundredths } from '../shared/logistic.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import { type Fault, nameOf } from '../shared/sources/faults.ts'
import { isEvidence, type Place } from '../shared/sources/source-index.ts'
import { hasNegation } from './polarity.ts'

/** In a longer answer the model's false alarms add up to more than it finds, and so does its cost. */
const MAX_CLAIMS = 4
const MIN_TERMS = 3
/** A claim that shares less with its nearest passage rests on several, or on none. */
const MIN_OVERLAP = 0.35
const PASSAGES_SEARCHED = 3
const MIN_CONTRADICTION = 0.8
/** A contradiction must hold up against the other passages that the claim may rest on. */
const MIN_SECOND_LOOK = 0.5

interface Doubt {
  readonly claim: Claim
  /** Nearest first. */
  readonly places: readonly [Place, ...Place[]]
}

/** Claims that follow a passage, but say otherwise: a verb turned round, a name exchanged, a "not" dropped. */
export async function inferredFaults(answer: Answer, context: ModelContext<unknown>): Promise<Fault[]> {
  try {
    return await contradictedClaims(answer, context.models)
  } catch (error) {
    if (!(error instanceof ModelUnavailableError)) throw error
    context.skipped(`contradictions were looked for by their words alone. ${error.message}`, 'no_model')
    return []
  }
}

export async function contradictedClaims(answer: Answer, models: Models): Promise<Fault[]> {
  const statements = answer.claims.filter(({ isStatement }) => isStatement)
  for (const { claim, places } of statements.length > MAX_CLAIMS
    ? []
    : mapDefined(statements, (each) => doubtAbout(answer, each))) {
    const contradictionBy = async (some: readonly Place[]): Promise<number> => {
      const premise = some
        .toSorted((a, b) => a.order - b.order)
        .map(({ passage }) => passage.text)
        .join(' ')
      return (await models.infer([{ premise, claim: claim.text }]))[0]?.contradiction ?? 0
    }
    const [place] = places
    const contradiction = await contradictionBy([place])
    if (contradiction < MIN_CONTRADICTION) continue
    if (places.length > 1 && (await contradictionBy(places)) < MIN_SECOND_LOOK) continue
    const message = `The answer says "${excerpt(claim.text, 100)}", which ${nameOf(place)} contradicts.`
    return [
      {
        kind: 'contradiction',
        claim,
        place,
        basis: 'contradicted',
        message,
        details: { contradiction: toHundredths(contradiction) },
      },
    ]
  }
  return []
}

/** Undefined for a claim that words settle: it repeats a passage, or has none to be held against. */
function doubtAbout(answer: Answer, claim: Claim): Doubt | undefined {
  if (claim.terms.length < MIN_TERMS) return undefined
  const matches = answer
    .sources()
    .search(claim.terms, PASSAGES_SEARCHED + 1)
    .filter(({ place }) => isEvidence(place.source))
  const [best, ...others] = matches.slice(0, PASSAGES_SEARCHED)
  if (!best || best.overlap < MIN_OVERLAP || best.place.passage.form !== 'prose' || repeats(claim, best.place))
    return undefined
  // The model takes any computed figure for a contradiction, and `grounding` checks those.
  const given = best.place.passage.figures.map(({ amount }) => amount)
  if (claim.figures.some(({ role, amount }) => role === 'quantity' && !given.includes(amount))) return undefined
  return { claim, places: [best.place, ...others.map(({ place }) => place)] }
}

function repeats(claim: Claim, { passage }: Place): boolean {
  let at = -1
  const isInOrder = claim.terms.every((term) => {
    at = passage.terms.indexOf(term, at + 1)
    return at >= 0
  })
  return isInOrder && hasNegation(claim.text) === hasNegation(passage.text)
}
