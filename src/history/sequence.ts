import { compareEntries, type Entry } from './order.ts'

/** Entries in their one order. Changes are gathered, then applied together. */
export class Sequence {
  entries: Entry[] = []
  private readonly added = new Set<Entry>()
  private readonly removed = new Set<Entry>()

  add(entry: Entry): void {
    this.added.add(entry)
  }

  remove(entry: Entry): void {
    if (!this.added.delete(entry)) this.removed.add(entry)
  }

  /** Applies the changes. Returns the new entries if they only extend the order, and undefined if the past changed. */
  apply(): Entry[] | undefined {
    const added = [...this.added].sort(compareEntries)
    const [next] = added
    const last = this.entries.at(-1)
    const extendsOrder = this.removed.size === 0 && (!next || !last || compareEntries(last, next) < 0)
    if (extendsOrder) for (const entry of added) this.entries.push(entry)
    else
      this.entries = this.entries
        .filter((entry) => !this.removed.has(entry))
        .concat(added)
        .sort(compareEntries)
    this.added.clear()
    this.removed.clear()
    return extendsOrder ? added : undefined
  }
}
