import { isNews } from '../findings/finding.ts'
import type { LocalModels } from '../models/index.ts'
import type { Output } from '../outputs/output.ts'
import { type Server, startServer } from '../server/index.ts'
import { formatAddress, parseAddress } from '../support/net/address.ts'
import { checkExposure } from '../support/net/exposure.ts'
import { plural } from '../support/text.ts'
import { FindingFeed } from '../web/api/finding-feed.ts'
import { startWeb } from '../web/server.ts'
import { type CommandContext, modelsOf } from './context.ts'
import { labelled, renderFinding } from './render/finding.ts'
import { colorsFor, jsonLine, note, print, safe } from './terminal.ts'

export interface Serving {
  readonly server: Server
  readonly pageUrl: string
  readonly models: LocalModels
  stop(): Promise<void>
}

/** Prints each incident as it is found, and again if it gets worse or is withdrawn. */
export function terminalOutput(format: 'pretty' | 'json'): Output {
  return {
    onPublished({ changes }) {
      // Of several changes to a finding in one publication, the last says it all.
      const news = new Set(changes.filter(isNews).map(({ finding }) => finding.id))
      for (const finding of new Map(changes.map(({ finding }) => [finding.id, finding])).values()) {
        if (!news.has(finding.id) || finding.status === 'superseded') continue
        void print(...(format === 'json' ? [jsonLine({ type: 'finding', ...finding })] : renderFinding(finding)))
      }
    },
  }
}

/** Starts the server with its page, and says where it listens. */
export async function startServing(context: CommandContext, outputs: readonly Output[]): Promise<Serving> {
  const { config, logger } = context
  const receivers = [parseAddress(config.grpc, '--grpc'), parseAddress(config.http, '--http')]
  checkExposure('receiver', receivers, config.receiver, logger)
  checkExposure('page', [parseAddress(config.ui, '--ui')], config.page, logger)
  // Text checks must keep pace with ingest, and model checks may lag.
  const models = modelsOf(context, { givesWay: true })
  const feed = new FindingFeed()
  const server = await startServer({ config, logger, models, outputs: [...outputs, feed] })
  const stopServer = async (): Promise<void> => {
    await server.stop()
    await models.close()
  }
  const web = await startWeb({ config, logger, server, feed, embeddingModel: models.embeddingModel }).catch(
    async (error) => {
      await stopServer()
      throw error
    },
  )
  const pageUrl = web.url
  announce(context, server, pageUrl)
  return {
    server,
    pageUrl,
    models,
    async stop() {
      web.beginStopping()
      await stopServer()
      await web.close()
    },
  }
}

function announce({ config, logger }: CommandContext, { receivers, store, senders }: Server, page: string): void {
  const grpc = formatAddress(receivers.grpc)
  const http = formatAddress(receivers.http)
  const destinations = Object.entries(senders).flatMap(([signal, sender]) => {
    const what = signal === 'traces' && config.forward.mode === 'findings' ? 'findings' : signal
    // Whether the spans' destination takes the other signals is not known yet.
    const isNamed = signal === 'traces' || config.forward[signal as 'logs' | 'metrics'] !== undefined
    return sender && isNamed ? `${what} to ${sender.label}` : []
  })
  if (config.webhooks.length > 0) destinations.push(`incidents to ${plural(config.webhooks.length, 'webhook')}`)
  if (config.log_format === 'json') {
    logger.info('listening', {
      grpc,
      http,
      page,
      storage: store.location,
      forward: destinations.join(', ') || undefined,
    })
    return
  }
  const { dim, green } = colorsFor(process.stderr)
  note(labelled('storage', safe(store.location), dim))
  if (destinations.length > 0) note(labelled('forward', safe(destinations.join('   ')), dim))
  note(labelled('listening', `gRPC ${grpc}   HTTP ${http}   page ${page}`, green))
}

/** Resolves on the first Ctrl-C or SIGTERM. The second ends the process at once. */
export function untilStopped(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      process.off('SIGINT', stop).off('SIGTERM', stop)
      resolve()
    }
    process.on('SIGINT', stop).on('SIGTERM', stop)
  })
}
