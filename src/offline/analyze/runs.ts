import type { Setup } from '../../config/setup.ts'
import type { Operation } from '../../dialects/operation.ts'
import { byConversation, type Conversation } from '../../engine/conversations.ts'
import { groupByTrace, mapTrace } from '../../engine/join-logs.ts'
import { conversationOf } from '../../history/trace-history.ts'
import type { Batch } from '../../otlp/types.ts'
import { fingerprint } from '../../support/hash.ts'
import { Partitions } from './partitions.ts'

export interface MappedTrace {
  readonly traceId: string
  readonly operations: readonly Operation[]
  readonly logCount: number
}

/** All the traces of one conversation, or one trace that is in none. */
export type MappedRun = readonly MappedTrace[]

const DEFAULT_MEMORY_BYTES = 48 * 1024 * 1024

export function conversationNamedBy({ operations }: MappedTrace): Conversation {
  const id = conversationOf(operations) ?? ''
  const naming = operations.filter(({ conversationId }) => conversationId === id)
  return { id, services: [...new Set(naming.map(({ service }) => service))] }
}

/** Reads all the input, then gives it back one whole run at a time. A trace with no span is left out, unless `keepsBareLogs`. */
export async function* gatherRuns(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  { prepare, mapper }: Pick<Setup, 'prepare' | 'mapper'>,
  memoryBytes = DEFAULT_MEMORY_BYTES,
  keepsBareLogs = false,
): AsyncGenerator<MappedRun> {
  const byTrace = new Partitions(memoryBytes)
  const byId = new Partitions(memoryBytes)
  const map = (records: Batch): MappedRun =>
    [...groupByTrace([records])]
      .filter(([, trace]) => trace.spans.size > 0 || keepsBareLogs)
      .map(([traceId, trace]) => ({ traceId, operations: mapTrace(trace, mapper), logCount: trace.logs.size }))
  try {
    for await (const batch of batches) {
      const { spans, logs } = prepare(batch)
      for (const span of spans) byTrace.add(span.traceId, [span], [])
      for (const log of logs) if (log.traceId !== '') byTrace.add(log.traceId, [], [log])
    }
    for (const records of byTrace.drain()) {
      const run = map(records)
      const conversationId = conversationOf(run[0]?.operations ?? [])
      if (conversationId !== undefined) byId.add(fingerprint(conversationId), records.spans, records.logs)
      else if (run.length > 0) yield run
    }
    for (const records of byId.drain()) yield* byConversation(map(records), conversationNamedBy)
  } finally {
    byTrace.close()
    byId.close()
  }
}
