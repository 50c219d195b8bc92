import { setFlagsFromString } from 'node:v8'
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

export async function run(options: ServeOptions): Promise<void> {
  // Left alone, the heap grows to four times what is in use before it is collected, whatever our queues' bounds.
  setFlagsFromString('--heap-growing-percent=30')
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
