import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { createServer as createTlsServer } from 'node:https'
import { messageOf, RetryableError } from '../support/errors.ts'
import { formatAddress, parseAddress } from '../support/net/address.ts'
import { listen } from '../support/net/listen.ts'
import { loadServerTls } from '../support/net/tls.ts'
import { within } from '../support/within.ts'
import { Access, SECURITY_HEADERS } from './access.ts'
import { createRoutes, type WebParts } from './api/routes.ts'
import { sendAsset } from './assets.ts'
import { HttpError, sendJson, sendText } from './http.ts'
import { findRoute } from './router.ts'

export interface WebServer {
  readonly url: string
  /** From now on it is not ready, and takes no new calls. Streams go on until `close`. */
  beginStopping(): void
  close(): Promise<void>
}

const READY_TIMEOUT_MS = 3000
const REQUEST_TIMEOUT_MS = 30_000
const MAX_CONNECTIONS = 4096
const RETRY_SOON = { 'retry-after': '1' }

export async function startWeb(parts: WebParts): Promise<WebServer> {
  const { config, logger, feed } = parts
  const access = new Access(config.page)
  const routes = createRoutes(parts)
  let isStopping = false

  async function whyNotReady(): Promise<string | undefined> {
    if (isStopping) return 'stopping'
    const isWritable = parts.server.store.isWritable()
    const isReady = (await within(READY_TIMEOUT_MS, isWritable)) && (await isWritable)
    return isReady ? parts.server.pipeline.whyStuck() : 'storage is down, or refuses writes'
  }

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [path = '', ...search] = (request.url ?? '').split('?')
    if (path === '/healthz' || path === '/readyz') {
      const fault = path === '/readyz' ? await whyNotReady() : undefined
      return sendText(response, fault ? 503 : 200, `${fault ?? 'ok'}\n`)
    }
    access.admit(request, response)
    if (request.method === 'OPTIONS') return void response.writeHead(204).end()
    if (request.method === 'GET' && (await sendAsset(path, response))) return
    access.authenticate(request)
    if (isStopping && path !== '/metrics') throw new HttpError(503, 'The server is stopping.', RETRY_SOON)
    const { route, id } = findRoute(routes, request.method ?? '', path)
    const query = Object.fromEntries(new URLSearchParams(search.join('?')))
    const result = await route.handle({ id, query, request, response })
    if (!response.headersSent) sendJson(response, 200, result)
  }

  function refusalFor(error: unknown): HttpError {
    if (error instanceof HttpError) return error
    if (error instanceof RetryableError) return new HttpError(503, 'Storage is not available. Try again.', RETRY_SOON)
    if (!isStopping) logger.error('A request to the API failed.', { cause: messageOf(error) })
    return new HttpError(500, "The request failed. The server's log says why.")
  }

  function onRequest(request: IncomingMessage, response: ServerResponse): void {
    response.setHeaders(SECURITY_HEADERS)
    answer(request, response).catch((error) => {
      if (response.headersSent || response.destroyed) return void response.destroy()
      const { status, message, headers } = refusalFor(error)
      sendJson(response.setHeaders(new Map(Object.entries(headers))), status, { error: message })
    })
  }

  const tls = loadServerTls(config.page.tls, 'page.tls')
  // Client certificates are checked for each request, so that probes need none.
  const server = tls ? createTlsServer({ ...tls, rejectUnauthorized: false }, onRequest) : createServer(onRequest)
  server.requestTimeout = REQUEST_TIMEOUT_MS
  server.headersTimeout = REQUEST_TIMEOUT_MS
  server.maxConnections = MAX_CONNECTIONS
  const address = await listen(server, parseAddress(config.ui, '--ui'), '--ui')
  parts.server.links.address = address
  return {
    url: `${tls ? 'https' : 'http'}://${formatAddress(address)}`,
    beginStopping() {
      isStopping = true
    },
    async close() {
      feed.close()
      server.closeAllConnections()
      await new Promise((resolve) => server.close(resolve))
    },
  }
}
