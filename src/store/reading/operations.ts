import type { Mapper } from '../../dialects/index.ts'
import type { Operation } from '../../dialects/operation.ts'
import { groupByTrace, mapTrace } from '../../engine/join-logs.ts'
import type { SpanRef, Store } from '../index.ts'
import { inPortions } from './portions.ts'

/** What these stored spans mean, with the log records that complete them. */
export async function readOperations(
  store: Store,
  mapper: Mapper,
  refs: readonly SpanRef[],
  hasLogs: (traceId: string) => boolean,
): Promise<Operation[]> {
  const operations: Operation[] = []
  // A long run's spans are far larger than its history, so they are mapped as they come.
  for await (const spans of inPortions(refs, (portion) => store.records.readSpans(portion))) {
    const withLogs = spans.filter(({ traceId }) => hasLogs(traceId))
    const logs = await store.records.readLogs(
      'span_id',
      withLogs.map(({ traceId, spanId }) => [traceId, spanId]),
    )
    for (const records of groupByTrace([{ spans, logs }]).values())
      for (const operation of mapTrace(records, mapper)) operations.push(operation)
  }
  return operations
}
