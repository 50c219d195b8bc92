import type { IncomingMessage, ServerResponse } from 'node:http'
import { TLSSocket } from 'node:tls'
import type { PageSettings } from '../config/page-settings.ts'
import { createBearerCheck } from '../support/net/bearer.ts'
import { type BrowserGuard, createBrowserGuard } from '../support/net/browser-guard.ts'
import { HttpError } from './http.ts'

const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join('; ')

export const SECURITY_HEADERS = new Map([
  ['content-security-policy', CONTENT_SECURITY_POLICY],
  ['cross-origin-resource-policy', 'same-origin'],
  ['x-content-type-options', 'nosniff'],
  ['referrer-policy', 'same-origin'],
  ['cache-control', 'no-store'],
])

/** Who may use the page and the API. The token is never a cookie, so a browser never sends it unasked. */
export class Access {
  private readonly guard: BrowserGuard
  private readonly hasToken: (authorization: string | undefined) => boolean

  constructor(private readonly settings: PageSettings) {
    // A page that reaches us under a name of its own has no token.
    const allowsAnyHost = settings.allowed_hosts.length === 0 && settings.bearer_tokens.length > 0
    const publicHosts = settings.public_url === undefined ? [] : [new URL(settings.public_url).hostname]
    this.guard = createBrowserGuard({
      section: 'page',
      allowedHosts: allowsAnyHost ? ['*'] : [...settings.allowed_hosts, ...publicHosts],
      allowedOrigins: settings.allowed_origins,
      allowSameOrigin: true,
    })
    this.hasToken = createBearerCheck(settings.bearer_tokens)
  }

  /** Refuses strangers' pages and missing client certificates, and lets an allowed page read the answer. */
  admit({ headers, socket }: IncomingMessage, response: ServerResponse): void {
    const refusal = this.guard(headers)
    if (refusal) throw new HttpError(403, `Refused: ${refusal}.`)
    if (this.settings.tls.client_ca !== undefined && !(socket instanceof TLSSocket && socket.authorized))
      throw new HttpError(403, 'This needs a client certificate that page.tls.client_ca has signed.')
    if (headers.origin === undefined) return
    response.setHeader('access-control-allow-origin', headers.origin)
    response.setHeader('access-control-allow-methods', 'GET, PUT, POST')
    response.setHeader('access-control-allow-headers', 'authorization, content-type')
    response.setHeader('vary', 'origin')
  }

  authenticate({ headers }: IncomingMessage): void {
    if (this.hasToken(headers.authorization)) return
    throw new HttpError(401, 'Send Authorization: Bearer TOKEN, with one of page.bearer_tokens.', {
      'www-authenticate': 'Bearer realm="spanwatch"',
    })
  }
}
