export const TRACES_IN_A_CATCH_UP = 32

/** More than a catch-up brings back from storage, so that those runs stay until they are checked. */
const SMALL_BACKLOG = 2 * TRACES_IN_A_CATCH_UP

/**
 * Whether a run whose model checks lag may leave memory, to catch up from storage. In a burst it is cheaper to keep it.
 * Once such runs have filled memory, most will leave unchecked anyway, and a full heap only makes each collection longer.
 */
export class ModelLag {
  private hasOverflowed = false

  noteBacklog(runs: number): void {
    if (runs <= SMALL_BACKLOG) this.hasOverflowed = false
  }

  mayLeave(isMemoryShort: boolean): boolean {
    this.hasOverflowed ||= isMemoryShort
    return this.hasOverflowed
  }
}
