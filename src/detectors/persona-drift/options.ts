import { z } from 'zod'

const strictness = (type: string, value: number) =>
  z.number().min(0).max(1).default(value).describe(`The consistency below which ${type} role has drifted.`)

export const optionsSchema = z.strictObject({
  role_type: z
    .enum(['auto', 'analytical', 'assistant', 'creative'])
    .default('auto')
    .describe('Which strictness applies. `auto` reads it from the role.'),
  analytical_strictness: strictness('an analytical', 0.75),
  assistant_strictness: strictness('an assistant', 0.65),
  creative_strictness: strictness('a creative', 0.55),
  window_turns: z.int().min(1).max(50).default(6).describe('How many of the latest turns make the consistency score.'),
  extra_topics: z
    .array(z.string().min(1))
    .default([])
    .describe('Subjects that are in role although the prompt does not name them, each in a few words.'),
  max_reading_ease: z
    .number()
    .default(80)
    .describe("The Flesch reading ease over which a formal role's answer shows one sign of being casual."),
  casual_answers: z.int().min(1).default(2).describe('How many casual answers make a warning.'),
  allowed_actions: z
    .array(z.string().min(1))
    .optional()
    .describe('The tools that may be called, in place of `spanwatch.allowed_actions`. A final `*` matches any ending.'),
})

export type Options = z.output<typeof optionsSchema>
