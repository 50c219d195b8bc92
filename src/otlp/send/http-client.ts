import { buildConnector, type Dispatcher, Pool, ProxyAgent } from 'undici'
import { codeOf } from '../../support/errors.ts'
import type { Endpoint } from './endpoint.ts'

export type HttpResponse = Dispatcher.ResponseData

/** Posts to one endpoint, with its headers, TLS settings, proxy and time limit. Redirects are not followed. */
export class HttpClient {
  /** Destroying the pool does not end a socket that is still connecting, which would keep the process alive. */
  private readonly connecting = new Set<AbortController>()
  private readonly dispatcher: Dispatcher
  private readonly origin: string

  constructor(private readonly endpoint: Endpoint) {
    const { tls, host, port, proxy } = endpoint
    const noTimeouts = { headersTimeout: 0, bodyTimeout: 0 }
    this.origin = `${tls ? 'https' : 'http'}://${host}:${port}`
    // Many proxies allow a tunnel to port 443 alone, so plain HTTP goes without one.
    this.dispatcher = proxy
      ? new ProxyAgent({ ...noTimeouts, uri: proxy.href, requestTls: tls, proxyTunnel: false })
      : new Pool(this.origin, { ...noTimeouts, connect: this.connect })
  }

  post(path: string, headers: Record<string, string>, body: Buffer | string): Promise<HttpResponse> {
    return this.dispatcher.request({
      origin: this.origin,
      method: 'POST',
      path,
      headers: { 'user-agent': 'spanwatch', ...this.endpoint.headers, ...headers },
      body,
      signal: AbortSignal.timeout(this.endpoint.timeoutMs),
    })
  }

  /** Requests under way are rejected. */
  close(): void {
    void this.dispatcher.destroy()
    for (const attempt of this.connecting) attempt.abort()
  }

  private readonly connect: buildConnector.connector = (options, callback) => {
    const { tls, timeoutMs } = this.endpoint
    const attempt = new AbortController()
    this.connecting.add(attempt)
    buildConnector({ ...tls, timeout: timeoutMs, signal: attempt.signal })(options, (...result) => {
      this.connecting.delete(attempt)
      callback(...result)
    })
  }
}

export function isTimeout(error: unknown): boolean {
  return (error instanceof Error && error.name === 'TimeoutError') || codeOf(error) === 'UND_ERR_CONNECT_TIMEOUT'
}

export function headerOf({ headers }: HttpResponse, name: string): string | undefined {
  return [headers[name]].flat()[0]
}

/** The wait that Retry-After asks for, which it gives in seconds or as a date. */
export function retryDelayOf(response: HttpResponse): number | undefined {
  const header = headerOf(response, 'retry-after') ?? ''
  const delay = /^\d+(?:\.\d+)?$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()
  return Number.isFinite(delay) ? Math.max(0, delay) : undefined
}
