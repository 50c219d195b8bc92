import { isPassing } from './errors.ts'

export interface Fault<Item> {
  readonly item: Item
  readonly error: unknown
}

/**
 * Does the work on all items at once. If it fails for good, it halves them until each guilty item stands alone, and
 * gives those. The work must be safe to repeat. A passing error is thrown, since it says nothing of the items.
 */
export async function isolateFaults<Item>(
  items: readonly Item[],
  work: (some: readonly Item[]) => Promise<unknown>,
): Promise<Fault<Item>[]> {
  if (items.length === 0) return []
  try {
    await work(items)
    return []
  } catch (error) {
    if (isPassing(error)) throw error
    if (items.length === 1) return items.map((item) => ({ item, error }))
    const half = Math.ceil(items.length / 2)
    return [...(await isolateFaults(items.slice(0, half), work)), ...(await isolateFaults(items.slice(half), work))]
  }
}
