import { RetryableError } from '../../support/errors.ts'
import { DecodeError, TooLargeError } from '../decoding.ts'
import type { RpcStatus } from '../replies.ts'

/**
 * Every passing fault is 503 or UNAVAILABLE (14). OTLP allows 429 and RESOURCE_EXHAUSTED for overload too, but
 * not every exporter retries those, and none retries 500 or INTERNAL. The delays let an exporter try several times
 * within its usual ten seconds.
 */
const STATUSES = {
  invalid: { http: 400, grpc: 3 },
  unauthenticated: { http: 401, grpc: 16 },
  forbidden: { http: 403, grpc: 7 },
  not_found: { http: 404, grpc: 12 },
  wrong_method: { http: 405, grpc: 12 },
  timeout: { http: 408, grpc: 4 },
  too_large: { http: 413, grpc: 8 },
  unsupported: { http: 415, grpc: 12 },
  overloaded: { http: 503, grpc: 14, retryAfterMs: 1000 },
  unavailable: { http: 503, grpc: 14, retryAfterMs: 2000 },
} as const

/** A short, closed list, fit for a metric's label. */
export type RefusalReason = keyof typeof STATUSES

/** Why a whole request is turned away. The message goes to the sender. */
export class Refusal extends Error implements RpcStatus {
  override name = 'Refusal'
  readonly httpStatus: number
  readonly code: number
  readonly retryAfterMs: number | undefined

  constructor(
    readonly reason: RefusalReason,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options)
    const status: { http: number; grpc: number; retryAfterMs?: number } = STATUSES[reason]
    this.httpStatus = status.http
    this.code = status.grpc
    this.retryAfterMs = status.retryAfterMs
  }
}

/** The one place that picks a status. What is not known to be the sender's fault is retryable, so nothing is lost. */
export function refusalFor(error: unknown): Refusal {
  if (error instanceof Refusal) return error
  if (error instanceof DecodeError) return new Refusal('invalid', error.message)
  if (error instanceof TooLargeError) return new Refusal('too_large', error.message)
  if (error instanceof RetryableError) return new Refusal(error.reason, error.message)
  return unavailable(error)
}

/** The cause is for the operator's log, not for the sender. */
export function unavailable(cause: unknown): Refusal {
  return new Refusal('unavailable', 'the export could not be stored: send it again', { cause })
}
