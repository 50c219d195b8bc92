import { SendError } from '../../otlp/send/sender.ts'
import { messageOf, RetryableError } from '../../support/errors.ts'
import type { Output } from '../output.ts'
import type { ForwarderParts } from './send.ts'

/** Sends our metrics, and passes on the senders' own. Neither is stored: the next reading makes up for a lost one. */
export class MetricsForwarder implements Output {
  constructor(
    private readonly intervalSeconds: number,
    private readonly parts: ForwarderParts,
  ) {}

  async open(): Promise<void> {
    this.parts.background.every(this.intervalSeconds * 1000, () => this.drain())
  }

  /** The sender is told to retry where the destination would have told it so. */
  async onMetrics(request: Uint8Array): Promise<void> {
    const { sender, metrics, background } = this.parts
    try {
      await sender.send('metrics', request)
      metrics.add('forwardSent', 1, { signal: 'metrics' })
    } catch (error) {
      metrics.add('forwardFailures', 1, { signal: 'metrics' })
      background.logger.warn(`Cannot send metrics to ${sender.label}.`, { cause: messageOf(error) })
      if (error instanceof SendError && error.retryable)
        throw new RetryableError('The destination for metrics is not available.', 'unavailable')
    }
  }

  async drain(): Promise<void> {
    const request = await this.parts.metrics.toOtlp()
    // A failure has been logged and counted.
    if (request) await this.onMetrics(request).catch(() => {})
  }

  close(): void {
    this.parts.sender.close()
  }
}
