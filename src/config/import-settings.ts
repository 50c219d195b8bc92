import { z } from 'zod'
import { clientTlsSchema } from '../support/net/tls.ts'

export const importSchema = z.strictObject({
  from: z
    .string()
    .min(1)
    .optional()
    .describe("The ClickHouse that holds a Collector's tables, as `http://USER:PASSWORD@HOST:8123/DATABASE`."),
  tls: clientTlsSchema.prefault({}).describe('For an `https` URL.'),
  traces_table: z.string().min(1).default('otel_traces').describe("The Collector's table of spans."),
  logs_table: z
    .string()
    .min(1)
    .optional()
    .describe('Its table of log records. By default `otel_logs`, if there is one.'),
  poll_seconds: z.number().min(0.1).default(10).describe('How often `--follow` looks for new rows.'),
  look_back_hours: z
    .number()
    .positive()
    .default(24)
    .describe(
      'How old a new row may be for `--follow` to see it. A span is dated by its start, and written at its end.',
    ),
})

export type ImportSettings = z.output<typeof importSchema>
