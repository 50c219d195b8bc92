import { z } from 'zod'

export const optionsSchema = z.strictObject({
  min_length: z.number().int().min(6).default(8).describe('The shortest value that counts as a secret.'),
  trusted_tools: z
    .array(z.string())
    .default([])
    .describe('Tools that may be sent secrets and cards, or whose results are meant for the user.'),
})

export type Options = z.output<typeof optionsSchema>
