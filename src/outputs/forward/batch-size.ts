const QUICK_SENDS_TO_GROW = 3

/** How many records go in one request. It shrinks after a failure, whose cause may be the size or any one record. */
export class BatchSize {
  private quickSends = 0

  constructor(
    public limit: number,
    private readonly timeoutMs: number,
  ) {}

  noteSuccess(records: number, elapsedMs: number): void {
    const couldBeTwiceAsLarge = records >= this.limit && elapsedMs < this.timeoutMs / 3
    if (!couldBeTwiceAsLarge || ++this.quickSends < QUICK_SENDS_TO_GROW) return
    this.limit *= 2
    this.quickSends = 0
  }

  /** It shrinks faster after a time-out, since each try is slow. */
  noteFailure(records: number, hasTimedOut: boolean): void {
    this.limit = Math.ceil(records / (hasTimedOut ? 4 : 2))
    this.quickSends = 0
  }
}
