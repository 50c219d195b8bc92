import { ModelUnavailableError } from '../../models/types.ts'
import type { Caches } from '../../support/caches.ts'
import { excerpt } from '../../support/text.ts'
import { passagesOf } from '../../text/passages.ts'
import type { ModelContext } from '../detector.ts'
import { probabilityOf, severityAt, toHundredths } from '../shared/logistic.ts'
import type { RetrievalOptions } from './options.ts'
import { type Problem, WEAK } from './problem.ts'
import { describe, type RankedDocument, type Ranking } from './ranking.ts'
import { ASKS_AMOUNT, ASKS_DATE, answerSignalsOf, readingsOf } from './signals.ts'
import { ANSWER_WEIGHTS } from './weights.generated.ts'

type Context = ModelContext<RetrievalOptions>

const QUESTION = /\?$|^(?:who|what|when|where|which|how)\b/i
const ADVICE = /\b(?:I|[Mm]y|[Ww]e|[Oo]ur)\b(?<!War I)|^(?:how (?:to|do|can|should)|can|should|could|why)\b/i
const MAX_QUESTION_LENGTH = 300
/** The weights were fitted on the best of many passages of prose. The best of a few, or of a table, scores lower. */
const MIN_PASSAGES = 5
const MIN_PASSAGE_LENGTH = 200
/** Outside that, only a score under this is worth a look. */
const CLEARLY_LOW = 0
/** These give a time or an amount without a figure. */
const NAMES_A_TIME = /\b(?:\w+days?|\w+(?:i|k|h|al)ly|every|each|after|before|when|once)\b/i
const NAMES_AN_AMOUNT = /\b(?:free|no|none|unlimited|all|any|several)\b/i
const CONFIDENCE = { noValue: 0.75, max: 0.9 }

/** The documents are on the question's topic, but none answers it. */
export async function noAnswerProblem(ranking: Ranking, context: Context): Promise<Problem | undefined> {
  const { query, documents } = ranking
  if (!QUESTION.test(query) || query.length > MAX_QUESTION_LENGTH) return undefined
  const lacking = lackingValue(ranking, context.caches)
  if (lacking) {
    return {
      kind: 'coverage_gap',
      severity: 'warning',
      confidence: CONFIDENCE.noValue,
      message: `The question asks for ${lacking}, and no document holds one.`,
      evidence: { nearest: describe(ranking.likeliest) },
    }
  }

  const prose = documents.filter(({ content }) => content.length >= MIN_PASSAGE_LENGTH)
  const isAsFitted =
    prose.length >= MIN_PASSAGES &&
    !ADVICE.test(query) &&
    !documents.some((document) => holdsData(document, context.caches))
  const { no_answer_probability: threshold } = context.options
  const probabilityAt = (score: number): number => probabilityOf(answerSignalsOf(ranking, score), ANSWER_WEIGHTS)
  const isEnough = (score: number): boolean => probabilityAt(score) < threshold || (!isAsFitted && score >= CLEARLY_LOW)
  const read = await bestRead(ranking, isEnough, context)
  if (!read || isEnough(read.score)) return undefined
  const confidence = toHundredths(Math.min(probabilityAt(read.score), CONFIDENCE.max))
  return {
    kind: 'coverage_gap',
    ...(isAsFitted ? { severity: severityAt(confidence), confidence } : WEAK),
    message: `No document seems to answer "${excerpt(query, 100)}"`,
    evidence: { nearest: describe(read.document), relevance: toHundredths(read.score) },
  }
}

/** Stops at the first document that scores well enough, so that a good retrieval is cheap. */
async function bestRead(
  ranking: Ranking,
  isEnough: (score: number) => boolean,
  context: Context,
): Promise<{ document: RankedDocument; score: number } | undefined> {
  let best: { document: RankedDocument; score: number } | undefined
  try {
    for (const { document, passage } of readingsOf(ranking)) {
      const [score = Number.NEGATIVE_INFINITY] = await context.models.relevance([{ query: ranking.query, passage }])
      if (!best || score > best.score) best = { document, score }
      if (isEnough(score)) break
    }
    return best
  } catch (error) {
    if (!(error instanceof ModelUnavailableError)) throw error
    context.skipped(`whether the documents answer the question was not judged. ${error.message}`, 'no_model')
    return undefined
  }
}

function holdsData({ content }: RankedDocument, caches: Caches): boolean {
  return passagesOf(content, caches).some(({ form }) => form !== 'prose')
}

function lackingValue({ query, documents }: Ranking, caches: Caches): string | undefined {
  const holds = (words: RegExp): boolean =>
    documents.some(
      ({ content }) =>
        words.test(content) ||
        passagesOf(content, caches).some(({ figures, moments }) => figures.length + moments.length > 0),
    )
  if (ASKS_DATE.test(query)) return holds(NAMES_A_TIME) || ADVICE.test(query) ? undefined : 'a date or time'
  return ASKS_AMOUNT.test(query) && !holds(NAMES_AN_AMOUNT) ? 'a figure' : undefined
}
