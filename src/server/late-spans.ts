/** Reading a run back costs about as much as keeping this many a while longer. */
const RUNS_WORTH_ONE_READING = 5
const MOST_CREDIT = 1000
const PAUSE_MS = 60_000

/**
 * Whether runs may leave memory as soon as they are over. Where several services send to one trace, its spans often
 * come after its root, and each such run would have to be read back.
 */
export class LateSpans {
  private credit = 0
  private commonUntil = 0

  areRare(now: number): boolean {
    return now >= this.commonUntil
  }

  noteLeft(): void {
    this.credit = Math.min(this.credit + 1, MOST_CREDIT)
  }

  noteReadBack(now: number): void {
    this.credit -= RUNS_WORTH_ONE_READING
    if (this.credit >= 0) return
    this.credit = 0
    this.commonUntil = now + PAUSE_MS
  }
}
