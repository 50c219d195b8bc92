import { once } from 'node:events'
import { createServer, request } from 'node:http'

/** Passes each request, with its headers, to the URL that `targetOf` gives for its path. Without one it answers 404. */
export async function startReverseProxy(targetOf: (path: string) => string | undefined) {
  const server = createServer((incoming, response) => {
    const target = targetOf(incoming.url ?? '')
    if (!target) return void response.writeHead(404).end()
    const outgoing = request(target, { method: incoming.method, headers: incoming.headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode ?? 502, reply.headers)),
    )
    response.on('close', () => outgoing.destroy())
    incoming.pipe(outgoing.on('error', () => response.destroy()))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => void server.close().closeAllConnections() }
}
