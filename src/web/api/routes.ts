import type { Config } from '../../config/load.ts'
import { compareStored, EmptySetError } from '../../offline/compare/index.ts'
import type { Server } from '../../server/index.ts'
import type { RunSubject } from '../../server/pipeline.ts'
import { UserError } from '../../support/errors.ts'
import type { Logger } from '../../support/log.ts'
import { HttpError, parse, type Route, readJson, sendText } from '../http.ts'
import { aboutOf } from './about.ts'
import { askAbout } from './ask.ts'
import type { FindingFeed } from './finding-feed.ts'
import { Marks } from './marks.ts'
import { overviewOf } from './overview.ts'
import {
  choicesQuery,
  compareQuery,
  conversationVerdictQuery,
  findingsQuery,
  markBody,
  overviewQuery,
  runsQuery,
  similarityQuery,
  streamQuery,
  textsQuery,
  traceId,
  tracesQuery,
  verdictQuery,
} from './queries.ts'
import { listRuns } from './run-list.ts'
import { Runs } from './runs.ts'
import { trendsIn } from './trends.ts'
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

export function createRoutes({ config, server, feed, embeddingModel }: WebParts): Route[] {
  const { store } = server
  const marks = new Marks(store, server.pipeline.mutes)
  const { mapper, plan, services } = server.pipeline.setup
  const runs = new Runs(store, { mapper, catalog: services.catalog, detectors: plan.detectors }, marks)
  const verdict = (subject: RunSubject, waitMs: number) =>
    verdictOn(subject, server, runs, { waitMs, isShared: config.clickhouse !== undefined })
  return [
    {
      method: 'GET',
      path: '/metrics',
      handle: async ({ response }) =>
        sendText(response, 200, await server.metrics.toPrometheus(), 'text/plain; version=0.0.4'),
    },
    api('GET', '/traces/{id}/verdict', ({ id, query }) =>
      verdict({ traceId: parse(traceId, id) }, parse(verdictQuery, query).wait_ms),
    ),
    api('GET', '/conversations/{id}/verdict', ({ id, query }) => {
      const { service, wait_ms } = parse(conversationVerdictQuery, query)
      return verdict({ conversationId: id, service }, wait_ms)
    }),
    api('POST', '/traces/{id}/ask', ({ id, request }) =>
      askAbout(parse(traceId, id), request, server.pipeline.gate, config),
    ),
    api('GET', '/findings/stream', ({ query, response }) => feed.add(response, parse(streamQuery, query))),
    api('GET', '/findings', async ({ query }) => ({
      findings: await marks.attach(await store.findings.list(parse(findingsQuery, query))),
    })),
    api('PUT', '/findings/{id}/mark', async ({ id, request }) =>
      marks.change(id, parse(markBody, await readJson(request))),
    ),
    api('GET', '/mutes', async () => ({ mutes: await marks.muted() })),
    api('GET', '/traces', async ({ query }) => ({ traces: await store.traces.list(parse(tracesQuery, query)) })),
    api('GET', '/overview', ({ query }) => overviewOf(store, parse(overviewQuery, query))),
    api('GET', '/trends', ({ query }) => trendsIn(store, parse(overviewQuery, query))),
    api('GET', '/compare', ({ query }) =>
      compareStored(store, config, parse(compareQuery, query)).catch((error) => {
        throw error instanceof UserError
          ? new HttpError(error instanceof EmptySetError ? 404 : 400, error.message)
          : error
      }),
    ),
    api('GET', '/choices', ({ query }) => store.runs.choices(parse(choicesQuery, query))),
    api('GET', '/runs', ({ query }) => listRuns(store, marks, parse(runsQuery, query))),
    api('GET', '/runs/{id}', ({ id }) => runs.summary(parse(traceId, id))),
    api('GET', '/runs/{id}/steps', ({ id }) => runs.steps(parse(traceId, id))),
    api('GET', '/runs/{id}/texts', async ({ id, query }) => ({
      texts: await runs.texts(parse(traceId, id), parse(textsQuery, query).span_id),
    })),
    api('GET', '/runs/{id}/similarity', ({ id, query }) =>
      runs.similarity(parse(traceId, id), parse(similarityQuery, query), embeddingModel, services.caches),
    ),
    api('GET', '/about', () => aboutOf(config, server.receivers)),
  ]
}
