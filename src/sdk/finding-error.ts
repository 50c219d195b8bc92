import type { Finding } from '../findings/finding.ts'

/** The reason with which a run's signal is aborted. */
export class FindingError extends Error {
  /** Frameworks tell an abort by this name, and then do not try the call again. */
  override name = 'AbortError'

  constructor(readonly finding: Finding) {
    super(`Stopped by spanwatch for ${finding.detector}/${finding.kind}: ${finding.message}`)
    // The frames are spanwatch's own, and would keep what they refer to in memory for as long as the signal lives.
    this.stack = `${this.name}: ${this.message}`
  }
}
