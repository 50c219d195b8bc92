import { z } from 'zod'

export const optionsSchema = z.strictObject({
  min_confidence: z.number().min(0).max(1).default(0.5).describe('A less certain finding is `info`.'),
  complaints: z.number().int().min(1).default(2).describe('Turns in which the person complains, for `disputed`.'),
  min_output_limit: z
    .number()
    .int()
    .min(0)
    .default(32)
    .describe('An answer that is cut at a lower token limit is meant to be, as a label is.'),
})

export type CompletionOptions = z.output<typeof optionsSchema>
