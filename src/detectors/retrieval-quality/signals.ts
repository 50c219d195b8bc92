import type { RankedDocument, Ranking } from './ranking.ts'

export const ANSWER_SIGNALS = ['relevance', 'overlap', 'terms', 'asksValue', 'asksExtreme'] as const
export type AnswerSignal = (typeof ANSWER_SIGNALS)[number]

/** Of the documents whose words fit best, the cross-encoder reads so many in full, and so many in all. */
const SECTIONS_READ = 1
const DOCUMENTS_READ = 5

export const ASKS_DATE = /^when\b|\b(?:what|which) (?:year|date)\b/i
export const ASKS_AMOUNT = /\bhow (?:many|much|long|old|large|big|tall|far|high)\b/i
const ASKS_EXTREME = /\b(?:most|least|first|last|(?:the|'s) \w{3,}est)\b/i

/** What the cross-encoder reads, the likeliest answer first. */
export function readingsOf({ documents }: Ranking): { document: RankedDocument; passage: string }[] {
  return documents
    .slice(0, DOCUMENTS_READ)
    .map((document, index) => ({ document, passage: index < SECTIONS_READ ? document.section : document.passage.text }))
}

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
