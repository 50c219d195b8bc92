import { SendError, type SendFault, type Transport } from './transport.ts'

/** How much a failure says about the endpoint. A time-out beats another protocol's refusal, so that a doubt never costs data. */
const TELLING: Record<SendFault, number> = { no_answer: 0, no_route: 1, bad_data: 2, refused: 3, timeout: 4, busy: 5 }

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
          const receipt = await transport.send(signal, body)
          known = transport
          return receipt
        } catch (error) {
          if (!(error instanceof SendError) || error.fault === 'busy') throw error
          if (error.fault === 'no_answer' && known === transport) known = undefined
          failures.push(error)
        }
      }
      throw mostTelling(failures)
    },
    close() {
      for (const transport of candidates) transport.close()
    },
  }
}

function mostTelling(failures: SendError[]): SendError {
  return failures.reduce((best, failure) => (TELLING[failure.fault] > TELLING[best.fault] ? failure : best))
}
