import { z } from 'zod'
import { strictOption } from '../shared/sources/faults.ts'

export const groundingOptions = z.strictObject({
  tolerance: z
    .number()
    .min(0)
    .max(0.5)
    .default(0.05)
    .describe('How far a rounded figure may be from its source, as a share.'),
  min_coverage: z
    .number()
    .min(0)
    .max(1)
    .default(0.3)
    .describe("The share of an answer's claims that must map to a source."),
  min_claims: z.int().min(1).default(3).describe('Coverage is judged for answers with at least this many claims.'),
  strict: strictOption,
})

export type GroundingOptions = z.output<typeof groundingOptions>
