import type { Config } from '../../config/load.ts'
import type { RunSubject } from '../../pipeline/live/index.ts'
import type { Server } from '../../pipeline/server.ts'
import type { Logger } from '../../support/log.ts'
import { type Call, parse, type Route, sendText } from '../http.ts'
import type { FindingFeed } from './finding-feed.ts'
import { streamQuery, traceId, verdictQuery } from './queries.ts'
import { verdictOn } from './verdict.ts'

export interface WebParts {
  readonly config: Config
  readonly logger: Logger
  readonly server: Server
  readonly feed: FindingFeed
  /** The name under which embeddings are stored. */
  readonly embeddingModel: string
}

const api = (method: Route['method'], path: string, handle: Route['handle']): Route => ({
  method,
  path: `/api/v1${path}`,
  handle,
})

export function createRoutes({ config, server, feed }: WebParts): Route[] {
  const verdict = (subject: RunSubject, { query }: Call) =>
    verdictOn(subject, server, {
      waitMs: parse(verdictQuery, query).wait_ms,
      isShared: config.clickhouse !== undefined,
    })
  return [
    {
      method: 'GET',
      path: '/metrics',
      handle: async ({ response }) =>
        sendText(response, 200, await server.metrics.toPrometheus(), 'text/plain; version=0.0.4'),
    },
    api('GET', '/traces/{id}/verdict', (call) => verdict({ traceId: parse(traceId, call.id) }, call)),
    api('GET', '/conversations/{id}/verdict', (call) => verdict({ conversationId: call.id }, call)),
    api('GET', '/findings/stream', ({ query, response }) => feed.add(response, parse(streamQuery, query))),
  ]
}
