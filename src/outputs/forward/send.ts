import { type Payloads, SendError, type Sender } from '../../otlp/send/sender.ts'
import type { Store } from '../../store/index.ts'
import type { Background } from '../../support/background.ts'
import type { DeliveryQueue } from '../delivery-queue.ts'
import type { Metrics } from '../metrics/metrics.ts'

/** What every forwarder is made from. */
export interface ForwarderParts {
  readonly sender: Sender
  readonly store: Store
  readonly node: string
  readonly background: Background
  readonly metrics: Metrics
}

/**
 * Sends records until the destination has taken each, or has said that it never will. A wrong credential or path
 * is waited out like an outage: it is the set-up that is at fault, and the records are good.
 */
export async function sendAll<Kind extends 'traces' | 'logs'>(
  signal: Kind,
  records: Payloads[Kind],
  queue: DeliveryQueue,
  parts: ForwarderParts,
): Promise<void> {
  const { sender, metrics, background } = parts
  const slice = (from: number, to?: number) => records.slice(from, to) as unknown as Payloads[Kind]
  let done = 0
  const outcome = await queue.untilTaken(
    sender.label,
    () =>
      sender.send(signal, slice(done)).catch((error) => {
        if (!(error instanceof SendError)) throw error
        done += error.delivered
        if (error.fault === 'bad_data') return error
        throw error
      }),
    (error) => {
      metrics.add('forwardFailures', 1, { signal })
      return error instanceof SendError ? error.retryAfterMs : undefined
    },
  )
  const left = records.length - done
  if (outcome instanceof SendError && left > 1) {
    // Halve the batch, so that only the bad record is rejected.
    metrics.add('forwardSent', done, { signal })
    const middle = done + Math.floor(left / 2)
    await sendAll(signal, slice(done, middle), queue, parts)
    await sendAll(signal, slice(middle), queue, parts)
    return
  }
  const rejected = outcome instanceof SendError ? left : outcome.rejected
  metrics.add('forwardSent', records.length - rejected, { signal })
  metrics.add('forwardRejected', rejected, { signal })
  if (rejected > 0)
    background.logger.error(`${sender.label} rejected some ${signal}. They stay in storage.`, {
      rejected,
      cause: outcome.message,
    })
}
