import type { Config } from '../../config/load.ts'
import type { Destination } from '../../otlp/send/destination.ts'
import { createSender } from '../../otlp/send/sender.ts'
import type { Signal } from '../../otlp/signals.ts'
import { messageOf } from '../../support/errors.ts'
import type { Diagnosis } from './diagnosis.ts'

/** Sends each destination an export with nothing in it, which tries its address, protocol, TLS and credentials. */
export async function checkDestinations({ forward }: Config): Promise<Diagnosis[]> {
  const { url, logs, metrics } = forward
  const diagnoses = await Promise.all([
    ...(url === undefined ? [] : [probe('forward', 'traces', { ...forward, url })]),
    ...(logs ? [probe('forward.logs', 'logs', logs)] : []),
    ...(metrics ? [probe('forward.metrics', 'metrics', metrics)] : []),
  ])
  return diagnoses.length > 0 ? diagnoses : [{ status: 'none', subject: 'destinations', text: 'None is set.' }]
}

async function probe(subject: string, signal: Signal, destination: Destination): Promise<Diagnosis> {
  try {
    const sender = createSender(destination, subject)
    await sender.probe(signal).finally(() => sender.close())
    return { status: 'ok', subject, text: `${sender.label} takes ${signal}.` }
  } catch (error) {
    return { status: 'failed', subject, text: messageOf(error) }
  }
}
