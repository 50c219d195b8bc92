import type { Release } from '../support/receipts.ts'

interface Share {
  readonly traceId: string
  done?: Promise<void>
  resolve?: () => void
}

/** Each trace's share of each stored export, until its text checks are published. */
export class Unchecked {
  private readonly shares = new Set<Share>()
  private movedAt = 0

  /** For how long spans have been waiting with none of them getting through. */
  get stuckMs(): number {
    return this.shares.size === 0 ? 0 : performance.now() - this.movedAt
  }

  /** Gives what to call when that has happened. */
  add(traceId: string): Release {
    if (this.shares.size === 0) this.movedAt = performance.now()
    const share: Share = { traceId }
    this.shares.add(share)
    return () => {
      this.shares.delete(share)
      this.movedAt = performance.now()
      share.resolve?.()
    }
  }

  /** Resolves when what is unchecked now in the chosen traces has been checked. Later exports do not delay it. */
  async done(isChosen: (traceId: string) => boolean): Promise<void> {
    const chosen = [...this.shares].filter(({ traceId }) => isChosen(traceId))
    for (const share of chosen)
      share.done ??= new Promise((resolve) => {
        share.resolve = resolve
      })
    await Promise.all(chosen.map(({ done }) => done))
  }
}
