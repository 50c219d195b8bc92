import type { FindingChange } from '../findings/finding.ts'
import type { Output } from '../outputs/output.ts'
import type { Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import type { Culprit, Faults } from './faults.ts'

export interface AnnouncerParts {
  readonly store: Store
  readonly node: string
  readonly outputs: readonly Output[]
  readonly background: Background
  readonly faults: Faults
}

/** A change without the finding's content, so that an erasure need not reach it. */
type Intent = Pick<FindingChange, 'change' | 'alertedAt'> & { readonly id: string; readonly revision: number }

const INTENTS = 'announcing/'

/**
 * Stores findings, and only then has their alerts queued, so that no alert is for nothing. A crash could come between
 * the two. So it first notes what it means to announce, and the next start announces those that did get stored.
 */
export class Announcer {
  private readonly listeners: readonly Output[]

  constructor(private readonly parts: AnnouncerParts) {
    this.listeners = parts.outputs.filter((output) => output.queueAlerts)
  }

  /** One call at a time. Gives the changes that could be stored. */
  async storeAndAnnounce(changes: readonly FindingChange[]): Promise<readonly FindingChange[]> {
    const { store, node, faults } = this.parts
    const news = changes.filter((change) => this.listeners.some((listener) => listener.mayAlert?.(change)))
    const intents = news.map(
      ({ finding: { id, revision }, change, alertedAt }): Intent => ({ id, revision, change, alertedAt }),
    )
    if (intents.length > 0) await this.note(node, intents)
    const stored = await faults.spare(
      changes,
      (some) => store.findings.write(some.map(({ finding }) => finding)),
      culpritAt('publish'),
    )
    if (intents.length > 0) await this.announce(node, stored)
    return stored
  }

  /** Announces what that process had stored and not yet announced. The listeners pass over what they have heard. */
  async finishFor(node: string): Promise<void> {
    const { store, background } = this.parts
    const noted = await background.persist(() => store.checkpoints.getText(INTENTS + node))
    const intents: Intent[] = JSON.parse(noted ?? '[]')
    if (intents.length === 0) return
    const stored = await background.persist(() => store.findings.get(intents.map(({ id }) => id)))
    const byId = new Map(stored.map((finding) => [finding.id, finding]))
    const changes = intents.flatMap(({ id, revision, ...change }) => {
      const finding = byId.get(id)
      const stands =
        finding && finding.revision >= revision && (change.change === 'retracted') === (finding.status === 'retracted')
      return stands ? { finding, ...change } : []
    })
    await this.announce(node, changes)
  }

  private async announce(node: string, changes: readonly FindingChange[]): Promise<void> {
    for (const listener of this.listeners)
      await this.parts.faults.spare(changes, async (some) => listener.queueAlerts?.(some), culpritAt('webhook'))
    await this.note(node, [])
  }

  private note(node: string, intents: readonly Intent[]): Promise<void> {
    const { store, background } = this.parts
    return background.persist(() => store.checkpoints.set(INTENTS + node, JSON.stringify(intents)))
  }
}

function culpritAt(stage: Culprit['stage']): (change: FindingChange) => Culprit {
  return ({ finding }) => ({ stage, traceId: finding.trace_id, itemId: finding.id })
}
