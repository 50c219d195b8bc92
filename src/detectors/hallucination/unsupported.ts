import { ModelUnavailableError } from '../../models/types.ts'
import { nearest } from '../../models/vectors.ts'
import { excerpt } from '../../support/text.ts'
import { termsOf } from '../../text/terms.ts'
import { wordsOf } from '../../text/words.ts'
import type { ModelContext } from '../detector.ts'
import { probabilityOf, toHundredths, WEAK_CONFIDENCE } from '../shared/logistic.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Fault } from '../shared/sources/faults.ts'
import { isEvidence, type Place } from '../shared/sources/source-index.ts'
import type { HallucinationOptions } from './options.ts'
import { isSuspect, type ReadClaim, readClaims, supportSignalsOf } from './signals.ts'
import { HARMLESS_USES, SUPPORT_WEIGHTS } from './weights.generated.ts'

type Context = ModelContext<HallucinationOptions>

interface Suspect extends ReadClaim {
  readonly closest?: { readonly place: Place; readonly similarity: number }
}

/** An answer with no more claims than this has too few words to go by, so embeddings must agree. */
const SHORT_ANSWER_CLAIMS = 2
const MAX_SUSPECTS = 3
const QUOTED_LENGTH = 100
const PASSAGES_SEARCHED = 5
/** A rewording may share no word with its passage, so the latest passages are compared too. */
const LATEST_PASSAGES = 12
/** A free rewording has as many new words as an invention, so a higher score is right no more often. */
export const MAX_CONFIDENCE = 0.69

export async function unsupportedFaults(answer: Answer, context: Context): Promise<Fault[]> {
  const { min_probability, paraphrase_similarity } = context.options
  const claims = readClaims(answer, (term) => HARMLESS_USES.get(term) ?? 0)
  const probability = probabilityOf(supportSignalsOf(answer, claims), SUPPORT_WEIGHTS)
  if (probability < min_probability) return []

  const likeliest = claims
    .filter(isSuspect)
    .sort((a, b) => b.novelty - a.novelty)
    .slice(0, MAX_SUSPECTS)
  const isShort = claims.length <= SHORT_ANSWER_CLAIMS
  const mayBeRewording = ({ closest }: Suspect): boolean =>
    isShort && (closest === undefined || closest.similarity >= paraphrase_similarity)
  return (await withClosestPassages(answer, likeliest, context)).map((suspect) => ({
    kind: 'unsupported',
    claim: suspect.claim,
    place: suspect.closest?.place,
    message: `The sources show no support for "${excerpt(suspect.claim.text, QUOTED_LENGTH)}"`,
    basis: Math.min(probability, mayBeRewording(suspect) ? WEAK_CONFIDENCE : MAX_CONFIDENCE),
    details: {
      words_in_no_source: wordsFor(suspect),
      similarity: suspect.closest ? toHundredths(suspect.closest.similarity) : null,
    },
  }))
}

async function withClosestPassages(
  answer: Answer,
  suspects: readonly Suspect[],
  context: Context,
): Promise<readonly Suspect[]> {
  try {
    const closest = await Promise.all(suspects.map(({ claim }) => closestPassage(answer, claim, context)))
    return suspects.map((suspect, index) => ({ ...suspect, closest: closest[index] }))
  } catch (error) {
    if (!(error instanceof ModelUnavailableError)) throw error
    context.skipped(`claims were compared by their words alone. ${error.message}`, 'no_model')
    return suspects
  }
}

async function closestPassage(answer: Answer, claim: Claim, { models }: Context): Promise<Suspect['closest']> {
  const sources = answer.sources()
  const found = sources
    .search([...claim.terms, ...termsOf(answer.question)], PASSAGES_SEARCHED)
    .map(({ place }) => place)
  const places = [...new Set([...found, ...sources.places.slice(-LATEST_PASSAGES)])]
  const evidence = places.filter(({ source }) => isEvidence(source))
  const candidates = evidence.length > 0 ? evidence : found
  const [vector, ...vectors] = await models.embed([claim.text, ...candidates.map(({ passage }) => passage.text)])
  const best = vector && nearest(vector, vectors)
  const place = best && candidates[best.index]
  return place && { place, similarity: best.similarity }
}

function wordsFor({ claim, novel }: ReadClaim): string[] {
  return [...new Set(wordsOf(claim.text))].filter((word) => termsOf(word).some((term) => novel.includes(term)))
}
