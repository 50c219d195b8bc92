import { z } from 'zod'
import { clientTlsSchema } from '../../support/net/tls.ts'

const LONGEST_TIMEOUT_SECONDS = 3600

export const destinationSchema = z.strictObject({
  url: z.string().describe('An OTLP endpoint: `http://`, `https://`, `grpc://` or `grpcs://`.'),
  protocol: z
    .enum(['auto', 'grpc', 'http/protobuf', 'http/json'])
    .default('auto')
    .describe('With `auto`, a `grpc` scheme means gRPC and a path means HTTP. Otherwise both are tried.'),
  headers: z.record(z.string(), z.string()).default({}).describe('Sent with every request, and never logged.'),
  tls: clientTlsSchema.prefault({}).describe('For `https://` and `grpcs://`.'),
  compression: z.enum(['none', 'gzip']).default('none').describe('How requests are compressed.'),
  timeout_seconds: z
    .number()
    .positive()
    .max(LONGEST_TIMEOUT_SECONDS)
    .default(10)
    .describe('How long one request may take.'),
})

export type Destination = z.output<typeof destinationSchema>
