import type { Ranking } from './ranking.ts'

export const ANSWER_SIGNALS = ['relevance', 'overlap', 'terms', 'asksValue', 'asksExtreme'] as const
export type AnswerSignal = (typeof ANSWER_SIGNALS)[number]

/** The cross-encoder reads at most this many documents, the nearest by embedding. */
export const MAX_DOCUMENTS_READ = 10

export const ASKS_DATE = /^when\b|\b(?:what|which) (?:year|date)\b/i
export const ASKS_AMOUNT = /\bhow (?:many|much|long|old|large|big|tall|far|high)\b/i
const ASKS_EXTREME = /\b(?:most|least|first|last|(?:the|'s) \w{3,}est)\b/i

/** What speaks for no document answering the question. `relevance` is the cross-encoder's best score. */
export function answerSignalsOf(ranking: Ranking, relevance: number): Record<AnswerSignal, number> {
  const { query, terms, documents } = ranking
  return {
    relevance,
    // A low score means more where the question's words are all there than where the documents use other words.
    overlap: Math.max(...documents.map(({ overlap }) => overlap)),
    terms: Math.log1p(terms.length),
    // A document can be wholly on the topic and still lack one particular figure or record holder.
    asksValue: Number(ASKS_DATE.test(query) || ASKS_AMOUNT.test(query)),
    asksExtreme: Number(ASKS_EXTREME.test(query)),
  }
}
