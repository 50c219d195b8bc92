import { z } from 'zod'

const share = (fallback: number, description: string) => z.number().gt(0).max(1).default(fallback).describe(description)

export const optionsSchema = z.strictObject({
  warning_share: share(0.7, 'The share of the window, in one call, from which it is `warning`.'),
  critical_share: share(0.85, 'The share from which it is `critical`.'),
  overflow_share: share(0.95, 'The share from which it is `overflow`.'),
  overhead_share: share(0.4, 'The share that the system prompt and tool definitions may take before it is `overhead`.'),
  predicted_turns: z
    .int()
    .min(0)
    .default(3)
    .describe('It is `predicted` when the window will be full within this many turns. 0 turns that off.'),
})

export type Options = z.output<typeof optionsSchema>
