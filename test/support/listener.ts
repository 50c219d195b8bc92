import { once } from 'node:events'
import { createServer } from 'node:http'
import { text } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'

/** A webhook's receiver, until the test ends. `answer` gives the status for a request, or nothing to leave it hanging. */
export async function startListener(answer = () => 204) {
  const requests = []
  const server = createServer(async (request, response) => {
    const body = await text(request)
    const seen = { path: request.url, headers: request.headers, body, json: JSON.parse(body) }
    seen.status = answer(seen)
    requests.push(seen)
    if (seen.status) response.writeHead(seen.status, { location: '/elsewhere' }).end(request.url)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  const host = `127.0.0.1:${server.address().port}`
  return { host, url: `http://${host}`, requests, at: (path) => requests.filter((request) => request.path === path) }
}
