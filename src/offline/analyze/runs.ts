import type { Setup } from '../../config/setup.ts'
import type { Mapper } from '../../dialects/index.ts'
import type { Operation } from '../../dialects/operation.ts'
import { byConversation, type Conversation } from '../../engine/conversations.ts'
import { groupByTrace, mapTrace } from '../../engine/join-logs.ts'
import { conversationOf } from '../../history/trace-history.ts'
import { sizeOfBatch } from '../../otlp/size.ts'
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

export interface InputSize {
  spans: number
  bytes: number
  isOneTrace: boolean
}

export const DEFAULT_MEMORY_BYTES = 48 * 1024 * 1024

export function conversationNamedBy({ operations }: MappedTrace): Conversation {
  const id = conversationOf(operations) ?? ''
  const naming = operations.filter(({ conversationId }) => conversationId === id)
  return { id, services: [...new Set(naming.map(({ service }) => service))] }
}

export function mapRecords(records: Batch, mapper: Mapper, keepsBareLogs = false): MappedTrace[] {
  return [...groupByTrace([records])]
    .filter(([, trace]) => trace.spans.size > 0 || keepsBareLogs)
    .map(([traceId, trace]) => ({ traceId, operations: mapTrace(trace, mapper), logCount: trace.logs.size }))
}

/** The same for all the traces that may be in one conversation with this one. Undefined if it is in none. */
export function conversationKeyOf([trace]: readonly MappedTrace[]): string | undefined {
  const id = conversationOf(trace?.operations ?? [])
  return id === undefined ? undefined : fingerprint(id)
}

/** Traces with one key are several conversations where unrelated services use the same short id. */
export function conversationsIn(traces: readonly MappedTrace[]): MappedRun[] {
  return byConversation(traces, conversationNamedBy)
}

export async function sortByTrace(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  { prepare }: Pick<Setup, 'prepare'>,
  byTrace: Partitions,
): Promise<InputSize> {
  const size = { spans: 0, bytes: 0, isOneTrace: true }
  let firstTraceId: string | undefined
  for await (const batch of batches) {
    const { spans, logs } = prepare(batch)
    for (const span of spans) byTrace.add(span.traceId, [span], [])
    for (const log of logs) if (log.traceId !== '') byTrace.add(log.traceId, [], [log])
    firstTraceId ??= spans[0]?.traceId
    size.isOneTrace &&= spans.every(({ traceId }) => traceId === firstTraceId)
    size.spans += spans.length
    size.bytes += sizeOfBatch({ spans, logs })
  }
  return size
}

/** Reads all the input, then gives it back one whole run at a time. A trace with no span is left out, unless `keepsBareLogs`. */
export async function* gatherRuns(
  batches: AsyncIterable<Batch> | Iterable<Batch>,
  setup: Pick<Setup, 'prepare' | 'mapper'>,
  memoryBytes = DEFAULT_MEMORY_BYTES,
  keepsBareLogs = false,
): AsyncGenerator<MappedRun> {
  const byTrace = new Partitions(memoryBytes)
  const byKey = new Partitions(memoryBytes)
  try {
    await sortByTrace(batches, setup, byTrace)
    for (const records of byTrace.drain()) {
      const run = mapRecords(records, setup.mapper, keepsBareLogs)
      const key = conversationKeyOf(run)
      if (key !== undefined) byKey.add(key, records.spans, records.logs)
      else if (run.length > 0) yield run
    }
    for (const records of byKey.drain()) yield* conversationsIn(mapRecords(records, setup.mapper))
  } finally {
    byTrace.close()
    byKey.close()
  }
}
