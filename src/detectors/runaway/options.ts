import { z } from 'zod'

export const optionsSchema = z.strictObject({
  max_steps: z.int().min(1).default(500).describe('The most steps in one trace, over all of its agents.'),
  critical_factor: z.number().min(1).default(2).describe('Passing this many times the limit is critical.'),
  stalled_minutes: z.number().gt(0).default(10).describe('How long an open run may be silent.'),
  stalled_min_runs: z
    .int()
    .min(1)
    .default(3)
    .describe('How many runs of a service must have ended before one of its runs can be `stalled`.'),
  stalled_ended_share: z
    .number()
    .min(0)
    .max(1)
    .default(0.75)
    .describe("The share of the service's earlier runs that must have ended, with a root span."),
})

export type Options = z.output<typeof optionsSchema>
