import { setTimeout as sleep } from 'node:timers/promises'

export interface RetryOptions {
  /** Ends the waiting: the call then rejects. */
  readonly signal: AbortSignal
  readonly maxDelayMs?: number
  /** Told of each failure. It may give the least time to wait, or throw to give up. */
  onFailure(error: unknown): number | undefined
}

const FIRST_DELAY_MS = 100
const DEFAULT_MAX_DELAY_MS = 2000

/** Tries until it succeeds, waiting longer each time, with jitter. */
export async function retry<T>(attempt: () => Promise<T>, options: RetryOptions): Promise<T> {
  const { signal, maxDelayMs = DEFAULT_MAX_DELAY_MS, onFailure } = options
  for (let delayMs = FIRST_DELAY_MS; ; delayMs = Math.min(2 * delayMs, maxDelayMs)) {
    try {
      return await attempt()
    } catch (error) {
      signal.throwIfAborted()
      const askedMs = onFailure(error) ?? 0
      await sleep(Math.max(askedMs, delayMs * (0.5 + Math.random() / 2)), undefined, { signal })
    }
  }
}
