import { z } from 'zod'
import { bearerTokensSchema } from '../support/net/bearer.ts'
import { allowAnonymousSchema } from '../support/net/exposure.ts'
import { serverTlsSchema } from '../support/net/tls.ts'

export const pageSchema = z.strictObject({
  bearer_tokens: bearerTokensSchema.describe(
    'If any are set, the API and `/metrics` need `Authorization: Bearer TOKEN`, and the page asks for one.',
  ),
  allow_anonymous: allowAnonymousSchema,
  tls: serverTlsSchema.prefault({}).describe('TLS for the page, the API and `/metrics`.'),
  allowed_hosts: z
    .array(z.string().min(1))
    .default([])
    .describe(
      'Public names by which the page may be reached (`*.example.com` covers subdomains). If empty: none without `bearer_tokens`, any with them.',
    ),
  allowed_origins: z
    .array(z.string().min(1))
    .default([])
    .describe('Other web pages that may use the API from a browser, such as `https://app.example.com`.'),
  public_url: z
    .url({ protocol: /^https?$/, error: 'it needs http:// or https:// and a host' })
    .refine((url) => !/[?#]|^[^/]*\/\/[^/]*@/.test(url), 'give only the scheme, host, port and path')
    .transform((url) => new URL(url).href)
    .optional()
    .describe("Where people reach the page, for links in alerts and spans. By default `ui`, or this machine's name."),
  jaeger_url: z
    .url({ protocol: /^https?$/ })
    .optional()
    .describe('The Jaeger UI that runs and spans link to, such as `http://localhost:16686`.'),
})

export type PageSettings = z.output<typeof pageSchema>
