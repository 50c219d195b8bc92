import { z } from 'zod'
import { SMALLEST_MAX_ERROR } from './codec.ts'

export const trajectoriesSchema = z.strictObject({
  memory_mb: z
    .number()
    .min(0)
    .default(128)
    .describe(
      'Memory in `serve` for the vectors of exact search, over all runs. Older ones are searched in ClickHouse.',
    ),
  max_error: z
    .number()
    .max(1)
    .refine((error) => error === 0 || error >= SMALLEST_MAX_ERROR, `use 0, or at least ${SMALLEST_MAX_ERROR}`)
    .default(0)
    .describe('Store those vectors compressed, each within this Euclidean distance of the true one. 0 loses nothing.'),
})

export type TrajectorySettings = z.output<typeof trajectoriesSchema>
