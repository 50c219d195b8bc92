import { z } from 'zod'
import { destinationSchema } from '../../otlp/send/destination.ts'

export const forwardSchema = destinationSchema.extend({
  url: z
    .string()
    .optional()
    .describe('Where spans go: an OTLP endpoint, `http://`, `https://`, `grpc://` or `grpcs://`.'),
  mode: z
    .enum(['all', 'findings'])
    .default('all')
    .describe('With `findings`, only findings are sent, as child spans, for a backend that gets the spans directly.'),
  hold_seconds: z
    .number()
    .min(0)
    .max(300)
    .default(2)
    .describe('How long a span waits for its findings. One that comes later is sent as a child span.'),
  incident_spans: z
    .boolean()
    .default(true)
    .describe('Whether each incident gets a span of its own, from its onset to its end.'),
  incident_quiet_seconds: z
    .number()
    .min(0)
    .max(3600)
    .default(60)
    .describe('In a trace that has not ended, an incident gets its span once it has not grown for this long.'),
  other_signals: z
    .boolean()
    .default(true)
    .describe(
      "Whether the senders' logs and metrics go to `url` too, if it takes them and they have no place of their own.",
    ),
  logs: destinationSchema.optional().describe('Where log records go.'),
  metrics: destinationSchema.optional().describe("Where our metrics go, and the senders' own."),
  metrics_interval_seconds: z.number().min(0.1).max(86_400).default(15).describe('How often our metrics are sent.'),
})

export type ForwardSettings = z.output<typeof forwardSchema>
