import type { Finding, FindingChange } from '../findings/finding.ts'
import { keysCovering, muteKey } from '../findings/mute.ts'
import type { Store } from '../store/index.ts'

/** How long a mute that another process stored can go unseen. */
const FRESH_MS = 2000

export function isMutedBy(keys: ReadonlySet<string>): (finding: Finding) => boolean {
  return (finding) => keys.size > 0 && keysCovering(finding).some((key) => keys.has(key))
}

/** The patterns that users have muted. */
export class Mutes {
  private known: Promise<ReadonlySet<string>> = Promise.resolve(new Set())
  private staleAt = 0

  constructor(private readonly store: Store) {}

  /** Call it after storing a mark. */
  invalidate(): void {
    this.staleAt = 0
  }

  /** Gives a test of whether a finding is muted. */
  async current(): Promise<(finding: Finding) => boolean> {
    return isMutedBy(await this.keys())
  }

  /** In an outage of storage, the last answer stands. */
  keys(): Promise<ReadonlySet<string>> {
    if (performance.now() >= this.staleAt) {
      const earlier = this.known
      this.staleAt = performance.now() + FRESH_MS
      this.known = this.store.marks.list({ onlyMuted: true }).then(
        (marks) => new Set(marks.map(muteKey)),
        () => earlier,
      )
    }
    return this.known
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
