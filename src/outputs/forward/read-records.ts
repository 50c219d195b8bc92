import type { OutboxEntry } from '../../store/index.ts'
import { messageOf } from '../../support/errors.ts'
import { isolateFaults } from '../../support/isolate.ts'
import type { DeliveryQueue } from '../delivery-queue.ts'
import { USUAL_LAG_MS } from '../read-lag.ts'
import type { ForwarderParts } from './parts.ts'

/**
 * The stored records of these entries. `read` gives those that it finds. A missing one is waited for, since reads can
 * lag behind writes, and one that cannot be read is set aside. One that `mayBeGone` is waited for only briefly.
 */
export async function readRecords<Value>(
  entries: readonly OutboxEntry[],
  read: (entries: readonly OutboxEntry[]) => Promise<Iterable<readonly [OutboxEntry, Value | undefined]>>,
  queue: DeliveryQueue,
  { store, background }: ForwarderParts,
  mayBeGone: (entry: OutboxEntry) => boolean = () => false,
): Promise<Map<OutboxEntry, Value>> {
  const found = new Map<OutboxEntry, Value>()
  const missing = new Set(entries)
  const readSome = async (some: readonly OutboxEntry[]): Promise<void> => {
    for (const [entry, value] of await background.persist(() => read(some)))
      if (value !== undefined && missing.delete(entry)) found.set(entry, value)
  }
  for (const briefWaitEnds = performance.now() + USUAL_LAG_MS; ; ) {
    for (const { item, error } of await isolateFaults([...missing], readSome)) {
      const { traceId, itemId } = item
      const reason = messageOf(error)
      await background.persist(() => store.setAside.add([{ stage: 'forward', traceId, itemId, reason }]))
      missing.delete(item)
    }
    const newest = [...missing].findLast((entry) => performance.now() < briefWaitEnds || !mayBeGone(entry))
    if (!newest || !(await queue.mayAppear(newest))) return found
  }
}
