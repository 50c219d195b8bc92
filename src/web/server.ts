import { createServer, type ServerResponse } from 'node:http'
import type { Config } from '../config/load.ts'
import type { Server } from '../pipeline/server.ts'
import { type Address, parseAddress } from '../support/net/address.ts'
import { listen } from '../support/net/listen.ts'

export interface WebServer {
  readonly address: Address
  close(): Promise<void>
}

function reply(response: ServerResponse, status: number, body: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; version=0.0.4; charset=utf-8' }).end(body)
}

export async function startWeb(config: Config, { metrics, store }: Server): Promise<WebServer> {
  const server = createServer(async (request, response) => {
    const path = request.url?.split('?')[0]
    if (path === '/metrics') reply(response, 200, await metrics.toPrometheus())
    else if (path === '/healthz') reply(response, 200, 'ok\n')
    else if (path === '/readyz')
      await store.ping().then(
        () => reply(response, 200, 'ok\n'),
        () => reply(response, 503, 'storage is not available\n'),
      )
    else reply(response, 404, 'not found\n')
  })
  const address = await listen(server, parseAddress(config.ui, '--ui'), '--ui')
  return {
    address,
    async close() {
      server.closeAllConnections()
      await new Promise((resolve) => server.close(resolve))
    },
  }
}
