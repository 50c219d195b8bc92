import type { Setup } from '../../config/setup.ts'
import { logId } from '../../otlp/protobuf/encode.ts'
import { sizeOfBatch } from '../../otlp/size.ts'
import type { Batch, Resource } from '../../otlp/types.ts'
import type { Store } from '../../store/index.ts'
import { MEGABYTE } from '../../support/bytes.ts'

export interface RecordCounts {
  readonly spans: number
  readonly logs: number
  /** Those that storage had already. */
  readonly known: number
}

interface Options {
  readonly resource: Readonly<Record<string, string>>
  onStored(counts: RecordCounts): void
}

const WRITE_BYTES = 16 * MEGABYTE

/** Stores the records that are new, and gives those of the traces that have yet to be checked with all that they hold. */
export async function* storeNew(
  batches: AsyncIterable<Batch>,
  store: Store,
  { prepare }: Pick<Setup, 'prepare'>,
  { resource, onStored }: Options,
): AsyncGenerator<Batch> {
  for await (const read of inWrites(batches)) {
    const batch = prepare(withResource(read, resource))
    const traceIds = new Set([...batch.spans, ...batch.logs].flatMap(({ traceId }) => traceId || []))
    const stored = await store.records.idsOf(traceIds)
    const fresh = {
      spans: distinct(batch.spans, ({ traceId, spanId }) => traceId + spanId).filter(
        ({ traceId, spanId }) => !stored.get(traceId)?.spanIds.has(spanId),
      ),
      logs: batch.logs.filter((log) => !stored.get(log.traceId)?.logIds.has(logId(log))),
    }
    await store.records.write(fresh)
    const known = batch.spans.length + batch.logs.length - fresh.spans.length - fresh.logs.length
    onStored({ spans: fresh.spans.length, logs: fresh.logs.length, known })

    const checked = await store.traces.recordsChecked([...stored].flatMap(([id, ids]) => (ids.hasSummary ? id : [])))
    for (const { traceId } of [...fresh.spans, ...fresh.logs]) checked.delete(traceId)
    const isDue = ({ traceId }: { traceId: string }): boolean => {
      const ids = stored.get(traceId)
      return !ids || (checked.get(traceId) ?? -1) < ids.spanIds.size + ids.logIds.size
    }
    yield { spans: batch.spans.filter(isDue), logs: batch.logs.filter(isDue) }
  }
}

/** An insert costs much the same whatever its size, and a file of JSON lines may give one span at a time. */
async function* inWrites(batches: AsyncIterable<Batch>): AsyncGenerator<Batch> {
  let held: Batch[] = []
  let bytes = 0
  const joined = (): Batch => ({ spans: held.flatMap(({ spans }) => spans), logs: held.flatMap(({ logs }) => logs) })
  for await (const batch of batches) {
    held.push(batch)
    bytes += sizeOfBatch(batch)
    if (bytes < WRITE_BYTES) continue
    yield joined()
    held = []
    bytes = 0
  }
  if (held.length > 0) yield joined()
}

/** The first of each. */
function distinct<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>()
  return items.filter((item) => !seen.has(keyOf(item)) && seen.add(keyOf(item)))
}

function withResource(batch: Batch, added: Options['resource']): Batch {
  const resources = new Set<Resource>([...batch.spans, ...batch.logs].map(({ resource }) => resource))
  for (const { attributes } of resources)
    for (const [key, value] of Object.entries(added)) {
      // An SDK that was given no name makes one up.
      const isMadeUp = key === 'service.name' && String(attributes.get(key)).startsWith('unknown_service')
      if (isMadeUp || !attributes.has(key)) attributes.set(key, value)
    }
  return batch
}
