import { z } from 'zod'
import { bearerTokensSchema } from '../../support/net/bearer.ts'
import { allowAnonymousSchema } from '../../support/net/exposure.ts'
import { serverTlsSchema } from '../../support/net/tls.ts'
import { DEEPEST_NESTING } from '../decoding.ts'

/** A JSON request becomes one string, and V8's longest is just under 512 MiB. */
const LARGEST_REQUEST_MB = 500
const LONGEST_WAIT_SECONDS = 3600

const count = z.int().min(1)
const seconds = z.number().positive().max(LONGEST_WAIT_SECONDS)

export const receiverSchema = z.strictObject({
  max_request_mb: z
    .number()
    .positive()
    .max(LARGEST_REQUEST_MB)
    .default(64)
    .describe('The largest request in MiB, both before and after decompression.'),
  max_depth: count.max(DEEPEST_NESTING).default(100).describe('How deep arrays and maps may nest in one value.'),
  max_attributes: count
    .default(100_000)
    .describe('The most attributes on one span, event, link, log record, scope or resource.'),
  max_values: count.default(4_000_000).describe('The most values in one request, over all its records.'),
  max_in_flight_mb: z
    .number()
    .positive()
    .default(64)
    .describe('MiB of requests being read or stored, over both receivers. Past it, senders are made to wait.'),
  max_in_flight_requests: count
    .default(1024)
    .describe('Requests being read, stored or kept waiting, over both receivers. More are told to retry.'),
  max_wait_seconds: seconds
    .default(5)
    .describe('How long a request waits for room before it is told to retry. A gRPC deadline takes its place.'),
  max_connections: count.default(4096).describe('Open connections to each receiver.'),
  read_timeout_seconds: seconds.default(30).describe('How long a client may take to send one request.'),
  tls: serverTlsSchema.prefault({}).describe('TLS for both receivers.'),
  bearer_tokens: bearerTokensSchema.describe(
    'If any are set, every request needs `Authorization: Bearer TOKEN` with one of them.',
  ),
  allow_anonymous: allowAnonymousSchema,
  allowed_hosts: z
    .array(z.string().min(1))
    .default([])
    .describe(
      'Public names by which the HTTP receiver may be reached (`*.example.com` covers subdomains). If empty: none on loopback, any on a wider address.',
    ),
  allowed_origins: z
    .array(z.string().min(1))
    .default([])
    .describe('Web pages that may send from a browser, such as `https://app.example.com`.'),
})

export type ReceiverSettings = z.output<typeof receiverSchema>
