import { setTimeout as sleep } from 'node:timers/promises'
import type { Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'

/** By default, ClickHouse stops reading from a replica that is this far behind. */
export const LONGEST_LAG_MS = 5 * 60_000
export const USUAL_LAG_MS = 5000
const POLL_MS = 100

/**
 * Tells a row that cannot be read yet, as on a replica, from one that was erased or has expired. One wait serves for
 * all that a queue held when the wait began, so an erased trace costs one wait and not one for each span.
 */
export class ReadLag {
  private wait: { readonly upTo: number; readonly endsAt: number } | undefined
  private lastErasure: string | undefined

  constructor(
    private readonly store: Store,
    private readonly background: Background,
  ) {}

  /** For an empty queue, which no erasure so far can have touched. */
  async skipPastErasures(): Promise<void> {
    this.lastErasure = await this.store.eraser.lastErasure()
  }

  /** Waits a moment, and says whether to read again. `appended` is the queue's highest sequence. */
  async mayAppear(sequence: number, appended: number): Promise<boolean> {
    const { store, background } = this
    if (!this.wait || sequence > this.wait.upTo) this.waitFor(appended, LONGEST_LAG_MS)
    else if (performance.now() > this.wait.endsAt) return false
    const erasure = await background.persist(() => store.eraser.lastErasure())
    if (erasure !== this.lastErasure) this.waitFor(appended, USUAL_LAG_MS)
    this.lastErasure = erasure
    await sleep(POLL_MS, undefined, { signal: background.signal })
    return true
  }

  private waitFor(upTo: number, ms: number): void {
    this.wait = { upTo, endsAt: performance.now() + ms }
  }
}
