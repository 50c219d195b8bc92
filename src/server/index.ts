import { hostname } from 'node:os'
import { dimensionNames } from '../config/dimension-names.ts'
import type { Config } from '../config/load.ts'
import { withRedactionKey } from '../config/redaction-key.ts'
import type { Models } from '../models/types.ts'
import { rejectMetrics } from '../otlp/metrics.ts'
import { type Receivers, type Sink, startReceivers } from '../otlp/receive/index.ts'
import { createMetricsRedactor } from '../otlp/redact/index.ts'
import { createForwarders, createSenders, type Senders } from '../outputs/forward/index.ts'
import { Counting } from '../outputs/metrics/counting.ts'
import { Metrics } from '../outputs/metrics/metrics.ts'
import type { Output } from '../outputs/output.ts'
import { PageLinks } from '../outputs/page-links.ts'
import { createWebhookOutput, createWebhookTargets } from '../outputs/webhook/index.ts'
import { openStore, type Store } from '../store/index.ts'
import { Background } from '../support/background.ts'
import { messageOf } from '../support/errors.ts'
import type { Logger } from '../support/log.ts'
import { parseAddress } from '../support/net/address.ts'
import { within } from '../support/within.ts'
import { LivePipeline } from './pipeline.ts'

export interface ServerOptions {
  readonly config: Config
  readonly logger: Logger
  readonly models: Models
  /** Besides those that the config names. */
  readonly outputs?: readonly Output[]
}

/** The receivers, storage, checks and outputs, running together. */
export interface Server {
  readonly store: Store
  readonly pipeline: LivePipeline
  readonly metrics: Metrics
  readonly receivers: Receivers
  readonly senders: Senders
  readonly links: PageLinks
  /** Answers the calls in flight and finishes what it can. What is left is in storage, for the next start. */
  stop(): Promise<void>
}

/** Within the 30 seconds that Kubernetes allows. */
const DRAIN_MS = 20_000
/** Model checks can lag by hours, so they only get a moment. */
const MODEL_DRAIN_MS = 3000

export async function startServer({ config, logger, models, outputs: extra = [] }: ServerOptions): Promise<Server> {
  const addresses = { grpc: parseAddress(config.grpc, '--grpc'), http: parseAddress(config.http, '--http') }
  const links = new PageLinks(config.page, parseAddress(config.ui, '--ui'))
  const senders = createSenders(config.forward)
  const webhookTargets = createWebhookTargets(config.webhooks, config.webhook_secret, {
    detectors: config.plan.detectors.map(({ name }) => name),
    dimensions: dimensionNames(config),
  })
  // A directory has one process at a time, wherever it is moved.
  const node = config.clickhouse ? (config.pipeline.node ?? `${hostname()}/${config.grpc}`) : 'embedded'
  const store = await openStore({ ...config, role: 'owner', node, logger })
  const background = new Background(logger)
  const metrics = new Metrics(config.clickhouse ? node : hostname())
  store.setAside.onAdded = ({ stage, traceId, itemId, reason }) => {
    metrics.add('setAside', 1, { stage })
    logger.error('An item was set aside, since no retry can help it.', {
      stage,
      trace_id: traceId,
      item_id: itemId,
      cause: reason,
    })
  }
  const parts = { store, node, background, metrics, links }
  const forwarders = createForwarders(config.forward, senders, parts)
  const webhooks = createWebhookOutput(webhookTargets, { ...parts, detectors: config.plan.detectors })
  const outputs: Output[] = [
    new Counting(metrics),
    ...forwarders,
    ...(webhookTargets.length > 0 ? [webhooks] : []),
    ...extra,
  ]
  const keyed = await background.persist(() => withRedactionKey(config, store))
  const pipeline = new LivePipeline({
    config: keyed,
    store,
    models,
    outputs,
    background,
    node,
    onDetectorError(detector, error) {
      metrics.add('detectorErrors', 1, { detector })
      logger.error(`The detector ${detector} failed.`, { cause: messageOf(error) })
    },
  })
  observeLoad(metrics, pipeline)

  async function close(): Promise<void> {
    background.stop()
    for (const output of outputs) await output.close?.()
    await store.close()
  }

  async function drain(receivers: Receivers): Promise<void> {
    await receivers.close()
    await pipeline.finishText()
    await within(MODEL_DRAIN_MS, pipeline.finishAll())
    await Promise.all(outputs.map((output) => output.drain?.()))
    await pipeline.saveProgress()
  }

  try {
    for (const output of outputs) await output.open?.()
    await pipeline.start()
    const sink = sinkFor(pipeline, outputs, metrics, keyed)
    const receivers = await startReceivers({ ...addresses, settings: config.receiver, logger, sink })
    const stop = async (): Promise<void> => {
      const isDrained = await within(DRAIN_MS, drain(receivers)).catch(background.onError)
      if (!isDrained) logger.warn('Some work was left unfinished. It resumes from storage at the next start.')
      await close()
    }
    return { store, pipeline, metrics, receivers, senders, links, stop }
  } catch (error) {
    await close()
    throw error
  }
}

function sinkFor(pipeline: LivePipeline, outputs: readonly Output[], metrics: Metrics, config: Config): Sink {
  const redactMetrics = createMetricsRedactor(config.redact)
  return {
    waitForRoom: () => pipeline.waitForRoom(),
    accept: (batch, _bytes, waitedMs) => pipeline.accept(batch, waitedMs),
    async acceptMetrics(request) {
      const forwarded = outputs.find(({ onMetrics }) => onMetrics)?.onMetrics?.(redactMetrics(request))
      return (
        forwarded ??
        rejectMetrics(request, 'spanwatch stores no metrics, and has no destination for them: see --forward-metrics')
      )
    },
    onRefused(signal, reason, count = 0) {
      metrics.add('exportsRefused', 1, { signal, reason })
      if (signal !== 'traces') return
      if (reason === 'unavailable') metrics.add('spansFailed', count, {})
      else metrics.add('spansRefused', count, { reason })
    },
  }
}

function observeLoad(metrics: Metrics, pipeline: LivePipeline): void {
  metrics.observe('lagSeconds', () => pipeline.load.lagSeconds, {})
  metrics.observe('modelBacklog', () => pipeline.load.modelBacklog, {})
  metrics.observe('queueBytes', () => pipeline.load.queuedBytes, {})
  metrics.observe('historyTraces', () => pipeline.load.traces, {})
  metrics.observe('historyBytes', () => pipeline.load.historyBytes, {})
  metrics.observe('memoryBytes', () => process.memoryUsage.rss(), {})
}
