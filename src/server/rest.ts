const REST_FACTOR = 10
const MAX_REST_MS = 60_000

/** Paces a job that reads much from storage: after each turn it rests for ten times as long as the turn took. */
export class Rest {
  private until = 0

  async unlessResting(job: () => Promise<void>): Promise<void> {
    const startedAt = performance.now()
    if (startedAt < this.until) return
    await job()
    const now = performance.now()
    this.until = now + Math.min(REST_FACTOR * (now - startedAt), MAX_REST_MS)
  }
}
