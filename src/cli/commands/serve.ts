import { collectAfterGrowthOf } from '../../support/heap.ts'
import { type CommonOptions, contextOf } from '../context.ts'
import { outliveOutput } from '../exit.ts'
import { startServing, terminalOutput, untilStopped } from '../serving.ts'

export interface ServeOptions extends CommonOptions {
  readonly grpc?: string
  readonly http?: string
  readonly ui?: string
  readonly forward?: string
  readonly forwardHeader?: Record<string, string>
  readonly forwardLogs?: string
  readonly forwardMetrics?: string
  readonly findingsOnly?: boolean
  readonly webhook?: readonly string[]
  readonly logFormat?: string
}

const HEAP_GROWTH_BYTES = 128 * 1024 * 1024

export async function run(options: ServeOptions): Promise<void> {
  collectAfterGrowthOf(HEAP_GROWTH_BYTES)
  const { grpc, http, ui, webhook: webhooks } = options
  const forward = {
    url: options.forward,
    headers: options.forwardHeader,
    logs: options.forwardLogs,
    metrics: options.forwardMetrics,
    mode: options.findingsOnly ? 'findings' : undefined,
  }
  const context = await contextOf(options, { grpc, http, ui, forward, webhooks, log_format: options.logFormat })
  outliveOutput()
  const stopped = untilStopped()
  const serving = await startServing(context, [terminalOutput(context.config.log_format)])
  // Fetched now, so that the first run does not wait for it, and a fault shows at once. A failure logs itself.
  void serving.models.status()
  if (!context.config.models.enabled) context.logger.info('Checks that need a model are off: models.enabled is false.')
  await stopped
  context.logger.info('Stopping: finishing the work in hand.')
  await serving.stop()
}
