import { z } from 'zod'

export const doomLoopOptions = z.strictObject({
  min_returns: z
    .int()
    .min(1)
    .default(2)
    .describe('Sentences said for a third time or more, with nothing new between them, that make a loop.'),
  recovered_repeats: z
    .int()
    .min(1)
    .default(5)
    .describe(
      'A loop that the model left by itself is `info` unless it repeated this many sentences, or reworded four times as many.',
    ),
  copied_characters: z
    .int()
    .min(1)
    .default(200)
    .describe(
      'Characters written for a third time or more that make a loop at the end of an unfinished answer, with or ' +
        'without sentences. Elsewhere it takes five times as many.',
    ),
  epsilon: z
    .number()
    .gt(0)
    .max(1)
    .default(0.25)
    .describe('A sentence revisits an earlier one within this cosine distance. It belongs to the embedding model.'),
  min_reworded_steps: z
    .int()
    .min(4)
    .default(6)
    .describe('The fewest sentences in a reworded loop. Passages with fewer are not embedded.'),
  circling_confidence: z
    .number()
    .min(0)
    .max(1)
    .default(0.6)
    .describe('How sure it must be that reasoning which ends with no answer was circling, in words far apart.'),
  max_pause_seconds: z
    .number()
    .min(0)
    .default(5)
    .describe('A loop does not go on from one model call to the next across a pause this long.'),
})

export type DoomLoopOptions = z.output<typeof doomLoopOptions>
