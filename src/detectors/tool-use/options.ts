import { z } from 'zod'

export const optionsSchema = z.strictObject({
  slips_in_a_row: z
    .number()
    .int()
    .min(2)
    .default(3)
    .describe('Slips with one tool, and no success of it between, that make a warning.'),
  slips: z.number().int().min(2).default(6).describe('Slips with one tool in all, mended or not, that make a warning.'),
  repeatable_tools: z
    .array(z.string())
    .default([])
    .describe('Tools that are meant to make the same thing more than once.'),
})

export type ToolUseOptions = z.output<typeof optionsSchema>
