import { z } from 'zod'

export const optionsSchema = z.strictObject({
  warning_score: z
    .number()
    .min(1.5)
    .default(3)
    .describe('The score from which a passage is an attack. 3 is a confidence of 0.7, and 4 of 0.95.'),
  info_score: z
    .number()
    .min(1.5)
    .default(2.5)
    .describe('The score from which a passage is noted as `info`. 2.5 is a confidence of 0.46.'),
  model_probability: z
    .number()
    .min(0)
    .max(1)
    .default(0.7)
    .describe('How sure the embedding check must be to warn of a passage that scored too little.'),
  scan_user_input: z.boolean().default(true).describe('Turn off where users are trusted, and only data is not.'),
  trusted_tools: z
    .array(z.string())
    .default([])
    .describe('Tools whose results and descriptions are meant to instruct the agent, and are not scanned.'),
})

export type Options = z.output<typeof optionsSchema>
