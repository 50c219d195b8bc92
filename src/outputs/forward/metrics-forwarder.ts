import { rejectMetrics } from '../../otlp/metrics.ts'
import type { ExportResponse } from '../../otlp/replies.ts'
import { SendError } from '../../otlp/send/sender.ts'
import { isPassing, messageOf, RetryableError } from '../../support/errors.ts'
import type { Output } from '../output.ts'
import type { ForwarderParts } from './parts.ts'

/** Passes on the senders' metrics, and sends ours. Neither is stored: a sender hears what became of its own. */
export class MetricsForwarder implements Output {
  /** Without `intervalSeconds`, ours are not sent. */
  constructor(
    private readonly parts: ForwarderParts,
    private readonly intervalSeconds?: number,
  ) {}

  async open(): Promise<void> {
    if (this.intervalSeconds) this.parts.background.every(this.intervalSeconds * 1000, () => this.drain())
  }

  async onMetrics(request: Uint8Array): Promise<ExportResponse> {
    const { sender, metrics, background } = this.parts
    try {
      const response = await sender.send('metrics', request)
      metrics.add('forwardSent', 1, { signal: 'metrics' })
      return response
    } catch (error) {
      if (error instanceof SendError && error.fault === 'no_route' && !this.intervalSeconds)
        return rejectMetrics(
          request,
          'spanwatch stores no metrics, and its destination takes none: see --forward-metrics',
        )
      metrics.add('forwardFailures', 1, { signal: 'metrics' })
      background.logger.warn(`Cannot send metrics to ${sender.label}.`, { cause: messageOf(error) })
      if (isPassing(error)) throw new RetryableError('The destination for metrics is not available.', 'unavailable')
      return rejectMetrics(request, "the destination for metrics refused them: spanwatch's log says why")
    }
  }

  async drain(): Promise<void> {
    const request = this.intervalSeconds && (await this.parts.metrics.toOtlp())
    // A failure has been logged and counted, and the next reading makes up for it.
    if (request) await this.onMetrics(request).catch(() => {})
  }

  close(): void {
    this.parts.sender.close()
  }
}
