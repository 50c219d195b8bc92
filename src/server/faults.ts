import type { SetAsideItem, Store } from '../store/index.ts'
import type { Background } from '../support/background.ts'
import { messageOf } from '../support/errors.ts'
import { isolateFaults } from '../support/isolate.ts'

export type Culprit = Omit<SetAsideItem, 'reason'>

/** Makes a permanent error cost only the item that caused it. */
export class Faults {
  constructor(
    private readonly store: Store,
    private readonly background: Background,
  ) {}

  setAside(culprits: readonly Culprit[], error: unknown): Promise<void> {
    const items = culprits.map((culprit) => ({ ...culprit, reason: messageOf(error) }))
    return this.background.persist(() => this.store.setAside.add(items))
  }

  /** Does the work through any outage, and gives the items on which it was done. The others are set aside. */
  async spare<Item>(
    items: readonly Item[],
    work: (some: readonly Item[]) => Promise<unknown>,
    culpritOf: (item: Item) => Culprit,
  ): Promise<readonly Item[]> {
    const faults = await isolateFaults(items, (some) => this.background.persist(() => work(some)))
    if (faults.length === 0) return items
    for (const { item, error } of faults) await this.setAside([culpritOf(item)], error)
    const guilty = new Set(faults.map(({ item }) => item))
    return items.filter((item) => !guilty.has(item))
  }
}

export function wholeTrace(stage: Culprit['stage'], traceId: string): Culprit {
  return { stage, traceId, itemId: '' }
}
