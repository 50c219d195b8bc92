import { SendError, type SendFault, type Transport } from './transport.ts'

/** The highest is reported. A time-out outranks another protocol's refusal, so that the data is retried, not dropped. */
const FAULT_RANK: Record<SendFault, number> = {
  no_answer: 0,
  no_route: 1,
  bad_data: 2,
  refused: 3,
  timeout: 4,
  busy: 5,
}

/**
 * Finds out which of several protobuf transports an endpoint speaks by sending the request over each in turn.
 * The one that works is kept until it gets no answer, since something else may have the port by then.
 */
export function detectTransport(candidates: readonly Transport[]): Transport {
  let known: Transport | undefined
  return {
    encoding: 'protobuf',
    async send(signal, body) {
      const failures: SendError[] = []
      for (const transport of known ? [known] : candidates) {
        try {
          const accepted = await transport.send(signal, body)
          known = transport
          return accepted
        } catch (error) {
          if (!(error instanceof SendError) || error.fault === 'busy') throw error
          if (error.fault === 'no_answer' && known === transport) known = undefined
          failures.push(error)
        }
      }
      throw highestRanked(failures)
    },
    close() {
      for (const transport of candidates) transport.close()
    },
  }
}

function highestRanked(failures: SendError[]): SendError {
  return failures.reduce((best, failure) => (FAULT_RANK[failure.fault] > FAULT_RANK[best.fault] ? failure : best))
}
