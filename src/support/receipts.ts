/** Gives up a hold on a receipt. Each part that still has work on the export's records keeps a hold. */
export type Release = () => void

/** One export, from its arrival until all that follows from it is in storage. */
export interface Receipt {
  /** Milliseconds since the epoch. Its records are stored under this time. */
  readonly at: number
  hold(): Release
}

/**
 * Tracks the exports that are still being worked on. After a crash, work resumes from the oldest of them; and their
 * size is the measure of overload.
 */
export class Receipts {
  bytes = 0
  newestAt: number | undefined
  private readonly open = new Set<Receipt>()
  private lastAt = 0

  get oldestAt(): number | undefined {
    let oldest: number | undefined
    for (const { at } of this.open) oldest = Math.min(at, oldest ?? at)
    return oldest
  }

  /** No receipt will be dated before this, even if the clock has been set back. */
  noneBefore(at: number): void {
    this.lastAt = Math.max(this.lastAt, at)
  }

  /** Every export received before this time is finished. */
  get finishedBefore(): number {
    return this.oldestAt ?? this.now()
  }

  /** The receipt closes when its last hold is released. `at` and `onClosed` are for work that is resumed. */
  issue(bytes: number, at = this.now(), onClosed?: () => void): Receipt {
    let holds = 0
    const receipt: Receipt = {
      at,
      hold: () => {
        let isHeld = true
        holds++
        return () => {
          const isLast = isHeld && --holds === 0
          isHeld = false
          if (!isLast || !this.open.delete(receipt)) return
          this.bytes -= bytes
          onClosed?.()
        }
      },
    }
    this.open.add(receipt)
    this.newestAt = Math.max(at, this.newestAt ?? at)
    this.bytes += bytes
    return receipt
  }

  private now(): number {
    this.lastAt = Math.max(this.lastAt, Date.now())
    return this.lastAt
  }
}
