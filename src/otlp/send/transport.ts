import { MEGABYTE } from '../../support/bytes.ts'
import type { ExportResponse } from '../replies.ts'
import type { Encoding, Signal } from '../signals.ts'

/** A reply past this size is not read. */
export const MAX_REPLY_BYTES = 4 * MEGABYTE

/**
 * - `no_answer`: it could not be reached, or did not speak this protocol.
 * - `timeout`: no answer came in time.
 * - `busy`: it asked for the request again later.
 * - `bad_data`: it will never take this request, though it may take others.
 * - `no_route`: it does not take this signal here.
 * - `refused`: any other lasting refusal, such as a wrong credential.
 */
export type SendFault = 'no_answer' | 'timeout' | 'busy' | 'bad_data' | 'no_route' | 'refused'

/** A failed attempt. Its message holds no credential. */
export class SendError extends Error {
  override name = 'SendError'
  /** How many records at the start of the payload were dealt with before this. They need not be sent again. */
  delivered = 0

  constructor(
    message: string,
    readonly fault: SendFault,
    /** The delay that the server asked for. */
    readonly retryAfterMs?: number,
  ) {
    super(message)
  }

  get retryable(): boolean {
    return this.fault === 'no_answer' || this.fault === 'timeout' || this.fault === 'busy'
  }
}

export interface Transport {
  encoding: Encoding
  /** One request. Rejects with `SendError`. */
  send(signal: Signal, body: Buffer): Promise<ExportResponse>
  close(): void
}
