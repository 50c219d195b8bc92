import type { Setup } from '../config/setup.ts'
import type { Batch } from '../otlp/types.ts'
import type { Store } from '../store/index.ts'
import { inChunks } from '../support/arrays.ts'

/** A trace's re-sent histories can make it large. */
const TRACES_PER_READ = 32

/** The records of these traces, and of the other traces of their conversations, so that each run is whole. */
export async function* readStoredRuns(
  store: Store,
  traceIds: AsyncIterable<string> | Iterable<string>,
): AsyncGenerator<Batch> {
  const all = new Set<string>()
  for await (const traceId of traceIds) all.add(traceId)
  const ids = (await store.traces.get(all)).flatMap(({ conversation_id }) => conversation_id ?? [])
  for (const members of await store.conversations.named(ids))
    if (members.some(({ traceId }) => all.has(traceId))) for (const { traceId } of members) all.add(traceId)
  for (const chunk of inChunks([...all], TRACES_PER_READ)) yield await store.records.readTraces(chunk)
}

/** Stored records have been prepared once, and redacting them now would change the evidence without the spans. */
export function forStoredRuns(setup: Setup): Setup {
  return { ...setup, prepare: (batch) => batch }
}
