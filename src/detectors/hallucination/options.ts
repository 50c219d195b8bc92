import { z } from 'zod'
import { strictOption } from '../shared/sources/faults.ts'

export const hallucinationOptions = z.strictObject({
  min_probability: z
    .number()
    .min(0)
    .max(1)
    .default(0.5)
    .describe('An answer is `unsupported` from this probability that one of its claims has no support.'),
  paraphrase_similarity: z
    .number()
    .min(0)
    .max(1)
    .default(0.55)
    .describe(
      'In a short answer, a claim with this cosine to a source passage may be a rewording, and is only `info`.',
    ),
  strict: strictOption,
})

export type HallucinationOptions = z.output<typeof hallucinationOptions>
