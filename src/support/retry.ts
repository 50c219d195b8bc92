import { setTimeout as sleep } from 'node:timers/promises'
import pRetry from 'p-retry'
import { RetryableError } from './errors.ts'

export interface RetryOptions {
  /** Ends the waiting. The call then rejects with a passing error, so that nothing is blamed for the stop. */
  readonly signal: AbortSignal
  readonly maxDelayMs?: number
  /** Told of each failure. It may give the least time to wait, or throw to give up. */
  onFailure(error: unknown): number | undefined
}

const FIRST_DELAY_MS = 50
const DEFAULT_MAX_DELAY_MS = 2000

/** Tries until it succeeds, waiting longer each time, with jitter. */
export async function retry<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { signal, maxDelayMs = DEFAULT_MAX_DELAY_MS, onFailure } = options
  // Wrapped, since p-retry gives up on a TypeError, and whatever waits here would be lost.
  const wrapped = async (): Promise<T> => {
    try {
      return await attempt()
    } catch (cause) {
      throw new Error('The attempt failed.', { cause })
    }
  }
  return pRetry(wrapped, {
    signal,
    retries: Number.POSITIVE_INFINITY,
    minTimeout: FIRST_DELAY_MS,
    maxTimeout: maxDelayMs,
    randomize: true,
    async onFailedAttempt({ error }) {
      signal.throwIfAborted()
      const askedMs = onFailure(error.cause)
      if (askedMs) await sleep(askedMs, undefined, { signal })
    },
  }).catch((cause) => {
    throw signal.aborted ? new RetryableError('The attempt was aborted.', 'unavailable', { cause }) : cause
  })
}
