/** Time, for code that must not read it by itself. */
export interface Clock {
  /** Milliseconds since some moment. It never goes back. */
  now(): number
  /** Calls `wake` after a while, without keeping the process alive. Returns what cancels that. */
  after(ms: number, wake: () => void): () => void
  /** Resolves once other work on this thread has had a turn. */
  nextTurn(): Promise<void>
}

export const systemClock: Clock = {
  now: () => performance.now(),
  after(ms, wake) {
    const timer = setTimeout(wake, ms).unref()
    return () => clearTimeout(timer)
  },
  nextTurn: () => new Promise(setImmediate),
}
