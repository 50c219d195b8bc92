import { z } from 'zod'

export const pipelineSchema = z.strictObject({
  node: z
    .string()
    .min(1)
    .optional()
    .describe(
      'With `clickhouse`: the name under which this process resumes its work after a crash. It must differ between ' +
        'processes and stay the same across restarts. By default the host name and the gRPC address.',
    ),
  queue_mb: z
    .number()
    .positive()
    .default(128)
    .describe('Spans that may wait to be stored, checked or forwarded. Past it, senders are told to retry.'),
  history_mb: z
    .number()
    .positive()
    .default(384)
    .describe('Memory for histories. Past it, the longest idle leave memory, and come back from storage when needed.'),
  idle_seconds: z
    .number()
    .positive()
    .default(600)
    .describe('How long an open run stays in memory after its last span.'),
  ended_seconds: z
    .number()
    .positive()
    .default(30)
    .describe('The same for a trace that has ended, outside a conversation.'),
})

export type PipelineSettings = z.output<typeof pipelineSchema>
