import { once } from 'node:events'
import { createServer } from 'node:http'
import { buffer } from 'node:stream/consumers'
import { onTestFinished } from 'vitest'
import { decodeTraces } from '../../src/otlp/protobuf/decode.ts'

/**
 * A backend that takes traces alone, until the test ends. `answer` gets a request's spans and size, and gives the
 * status, or nothing to leave it hanging.
 */
export async function startBackend(answer = () => 200) {
  const taken = []
  const server = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => Buffer.alloc(0))
    if (request.url !== '/v1/traces') return response.writeHead(404).end()
    const { spans } = decodeTraces(body)
    const status = answer(spans, body.length)
    if (status === 200) taken.push(...spans)
    if (status) response.writeHead(status).end()
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close().closeAllConnections())
  return { url: `http://127.0.0.1:${server.address().port}/v1/traces`, taken }
}

/** The span that shows an incident from its onset to its end. */
export const isIncidentSpan = ({ attributes }) => attributes.has('spanwatch.finding.status')

export const withoutIncidents = (spans) => spans.filter((span) => !isIncidentSpan(span))
