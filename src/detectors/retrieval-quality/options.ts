import { z } from 'zod'

const share = z.number().min(0).max(1)
const document = z.union([
  z.string(),
  z.object({ id: z.union([z.string(), z.number()]).optional(), content: z.string() }),
])

export const retrievalOptions = z.strictObject({
  min_similarity: share.default(0.25).describe('A document is relevant from this cosine to the query.'),
  min_precision: share.default(0.5).describe('The share of the documents that should be relevant.'),
  no_answer_probability: share
    .default(0.5)
    .describe('A `coverage_gap` is reported from this probability that no document answers the question.'),
  missing_margin: share
    .default(0.25)
    .describe('A document is missing if its cosine to the query beats that of every returned one by this much.'),
  documents: z
    .array(document)
    .default([])
    .describe('The documents that could be retrieved, each a text or `{ id, content }`. Use `!include FILE`.'),
  multilingual: z
    .boolean()
    .default(false)
    .describe(
      'Set this when `models.embedding_model` is multilingual, so that no second model is fetched for other languages.',
    ),
})

export type RetrievalOptions = z.output<typeof retrievalOptions>
