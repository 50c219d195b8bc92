import { z } from 'zod'
import type { HistoryLimits } from '../engine/history-cache.ts'
import { MEGABYTE } from '../support/bytes.ts'
import { DEFAULT_CACHE_MB } from '../support/caches.ts'

export const pipelineSchema = z.strictObject({
  node: z
    .string()
    .min(1)
    .optional()
    .describe(
      'With `clickhouse`: the name under which this process resumes its work after a crash. It must differ between ' +
        'processes and stay the same across restarts. By default the host name and the gRPC address.',
    ),
  adopt_after_seconds: z
    .number()
    .min(1)
    .default(300)
    .describe('With `clickhouse`: how long another process must be silent before this one takes over its work.'),
  stuck_after_seconds: z
    .number()
    .positive()
    .default(60)
    .describe('`/readyz` fails when spans have waited this long for their checks, and none has got through.'),
  workers: z
    .int()
    .min(1)
    .optional()
    .describe(
      'The most threads that run checks. By default one for each core and GB of memory, up to 8, less one core ' +
        'for the rest of `serve`, or for the models.',
    ),
  hung_after_seconds: z
    .number()
    .min(1)
    .default(120)
    .describe('How long one step may hold a worker thread of `serve` before the worker is replaced.'),
  queue_mb: z
    .number()
    .positive()
    .default(64)
    .describe('Spans that may wait to be stored, checked or forwarded. Past it, senders are told to retry.'),
  history_mb: z
    .number()
    .positive()
    .default(160)
    .describe('Memory for histories. Past it, the longest idle leave memory, and come back from storage when needed.'),
  cache_mb: z
    .number()
    .positive()
    .default(DEFAULT_CACHE_MB)
    .describe('Memory for work on texts that may come again: parsed messages, token counts, sentences, scans.'),
  max_conversation_traces: z
    .int()
    .min(1)
    .default(1000)
    .describe('Past this many traces, or half of `history_mb`, further traces of a conversation are checked alone.'),
  idle_seconds: z
    .number()
    .positive()
    .default(600)
    .describe('How long an open run stays in memory after its last span.'),
  ended_seconds: z
    .number()
    .positive()
    .default(30)
    .describe('The same for a trace that has ended, outside a conversation. Under load, `serve` lets it go sooner.'),
})

export type PipelineSettings = z.output<typeof pipelineSchema>

export function limitsOf(settings: PipelineSettings): HistoryLimits {
  return {
    maxBytes: settings.history_mb * MEGABYTE,
    idleMs: settings.idle_seconds * 1000,
    endedMs: settings.ended_seconds * 1000,
  }
}
