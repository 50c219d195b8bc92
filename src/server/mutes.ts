import type { FindingChange } from '../findings/finding.ts'
import { type Pattern, patternKey } from '../findings/pattern.ts'
import type { Store } from '../store/index.ts'

/** How long a mute that another process stored can go unseen. */
const FRESH_MS = 2000

/** The patterns that users have muted. */
export class Mutes {
  private keys: Promise<ReadonlySet<string>> = Promise.resolve(new Set())
  private staleAt = 0

  constructor(private readonly store: Store) {}

  /** Call it after storing a mark. */
  invalidate(): void {
    this.staleAt = 0
  }

  /** Gives a test of whether a pattern is muted. In an outage of storage, the last answer stands. */
  async current(): Promise<(pattern: Pattern) => boolean> {
    if (performance.now() >= this.staleAt) {
      const earlier = this.keys
      this.staleAt = performance.now() + FRESH_MS
      this.keys = this.store.marks.list({ onlyMuted: true }).then(
        (marks) => new Set(marks.map(patternKey)),
        () => earlier,
      )
    }
    const keys = await this.keys
    return (pattern) => keys.size > 0 && keys.has(patternKey(pattern))
  }

  async flag(changes: readonly FindingChange[]): Promise<readonly FindingChange[]> {
    if (changes.length === 0) return changes
    const isMuted = await this.current()
    return changes.map((change) => (isMuted(change.finding) ? { ...change, muted: true } : change))
  }
}
