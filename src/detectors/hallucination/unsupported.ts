import { ModelUnavailableError } from '../../models/types.ts'
import { nearest } from '../../models/vectors.ts'
import { termsOf } from '../../text/terms.ts'
import { wordsOf } from '../../text/words.ts'
import type { ModelContext } from '../detector.ts'
import { probabilityOf, probabilityOfAny, toHundredths, WEAK_CONFIDENCE } from '../shared/logistic.ts'
import type { Answer } from '../shared/sources/answers.ts'
import type { Claim } from '../shared/sources/claims.ts'
import type { Fault } from '../shared/sources/faults.ts'
import { isEvidence, type Place } from '../shared/sources/source-index.ts'
import type { HallucinationOptions } from './options.ts'
import { isSuspect, type ReadClaim, readClaims } from './signals.ts'
import { CLAIM_WEIGHTS } from './weights.ts'

type Context = ModelContext<HallucinationOptions>

interface Suspect extends ReadClaim {
  readonly probability: number
  readonly closest?: { readonly place: Place; readonly similarity: number }
}

/** An answer with no more claims than this has too few words to go by, so embeddings must agree. */
const SHORT_ANSWER_CLAIMS = 2
const MAX_SUSPECTS = 3
const PASSAGES_SEARCHED = 5
/** A rewording may share no word with its passage, so the latest passages are compared too. */
const LATEST_PASSAGES = 12
const MAX_CONFIDENCE = 0.9

export async function unsupportedFaults(answer: Answer, context: Context): Promise<Fault[]> {
  const { min_probability, paraphrase_similarity } = context.options
  const claims = readClaims(answer).map((read) => ({
    ...read,
    probability: probabilityOf(read.signals, CLAIM_WEIGHTS),
  }))
  const probability = probabilityOfAny(claims.map((claim) => claim.probability))
  if (probability < min_probability) return []

  const likeliest = claims
    .filter(isSuspect)
    .sort((a, b) => b.probability - a.probability)
    .slice(0, MAX_SUSPECTS)
  const isShort = claims.length <= SHORT_ANSWER_CLAIMS
  const mayBeRewording = ({ nullField, closest }: Suspect): boolean =>
    isShort && !nullField && (closest === undefined || closest.similarity >= paraphrase_similarity)
  return (await withClosestPassages(answer, likeliest, context)).map((suspect) => ({
    kind: 'unsupported',
    claim: suspect.claim,
    place: suspect.nullField?.place ?? suspect.closest?.place,
    message: suspect.nullField
      ? `The answer speaks of "${suspect.nullField.flag.name}", for which the source has no value.`
      : 'The answer makes a claim for which the sources show no support.',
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
