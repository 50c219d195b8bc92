import type { Destination } from '../../otlp/send/destination.ts'
import { createSender, type Sender } from '../../otlp/send/sender.ts'
import { UserError } from '../../support/errors.ts'
import type { Output } from '../output.ts'
import { LogForwarder } from './log-forwarder.ts'
import { MetricsForwarder } from './metrics-forwarder.ts'
import type { ForwarderParts } from './parts.ts'
import type { ForwardSettings } from './settings.ts'
import { SpanForwarder } from './span-forwarder.ts'

export interface Senders {
  readonly traces?: Sender
  readonly logs?: Sender
  readonly metrics?: Sender
}

/** Throws `UserError` for a destination that is wrongly written. Nothing is connected to until it is first used. */
export function createSenders(settings: ForwardSettings): Senders {
  const { url, logs, metrics, mode } = settings
  if (url === undefined && mode === 'findings') throw new UserError('Findings need somewhere to go: add --forward URL.')
  const ofSpans = (): Sender | undefined => (url === undefined ? undefined : createSender({ ...settings, url }))
  const sharesDestination = mode === 'all' && settings.other_signals
  const senderFor = (own: Destination | undefined, section: string): Sender | undefined => {
    if (own) return createSender(own, section)
    return sharesDestination ? ofSpans() : undefined
  }
  return { traces: ofSpans(), logs: senderFor(logs, 'forward.logs'), metrics: senderFor(metrics, 'forward.metrics') }
}

export function createForwarders(
  settings: ForwardSettings,
  senders: Senders,
  parts: Omit<ForwarderParts, 'sender'>,
): Output[] {
  const { traces, logs, metrics } = senders
  return [
    traces && new SpanForwarder(settings, { ...parts, sender: traces }),
    logs && new LogForwarder({ ...parts, sender: logs }, !settings.logs),
    metrics &&
      new MetricsForwarder({ ...parts, sender: metrics }, settings.metrics && settings.metrics_interval_seconds),
  ].filter((forwarder) => forwarder !== undefined)
}
