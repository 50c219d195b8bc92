import type { Finding, FindingChange } from '../findings/finding.ts'
import { keysCovering, muteKey } from '../findings/mute.ts'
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

  /** Gives a test of whether a finding is muted. In an outage of storage, the last answer stands. */
  async current(): Promise<(finding: Finding) => boolean> {
    if (performance.now() >= this.staleAt) {
      const earlier = this.keys
      this.staleAt = performance.now() + FRESH_MS
      this.keys = this.store.marks.list({ onlyMuted: true }).then(
        (marks) => new Set(marks.map(muteKey)),
        () => earlier,
      )
    }
    const keys = await this.keys
    return (finding) => keys.size > 0 && keysCovering(finding).some((key) => keys.has(key))
  }

  async flag(changes: readonly FindingChange[]): Promise<readonly FindingChange[]> {
    if (changes.length === 0) return changes
    const isMuted = await this.current()
    return changes.map((change) => {
      const { finding, previous } = change
      if (isMuted(finding)) return { ...change, muted: true }
      // It has grown out of a mute, as when a planted text is obeyed, so nobody has heard of it.
      return previous && isMuted(previous) ? { ...change, alertedAt: undefined } : change
    })
  }
}
