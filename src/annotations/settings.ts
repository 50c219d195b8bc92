import { z } from 'zod'

export const EFFECTS = ['reads', 'writes', 'sends', 'waits', 'nothing', 'unknown'] as const

export const annotationsSchema = z.strictObject({
  tool_effects: z
    .record(z.string().min(1), z.enum(EFFECTS))
    .default({})
    .describe(
      'What tools do, by name: `reads`, `writes`, `sends` (outside), `waits`, `nothing` or `unknown`. `*` in a name stands for any text.',
    ),
  harness_texts: z
    .array(z.string().regex(/[^*\s]/, 'it needs some text besides `*`'))
    .default([])
    .describe('Texts that your harness adds to messages and results, such as reminders. `*` stands for any text.'),
})

export type AnnotationSettings = z.output<typeof annotationsSchema>
