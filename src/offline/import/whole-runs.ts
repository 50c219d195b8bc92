import type { Mapper } from '../../dialects/index.ts'
import type { Operation } from '../../dialects/operation.ts'
import { byConversation, type Conversation } from '../../engine/conversations.ts'
import type { Store } from '../../store/index.ts'
import { readOperations } from '../../store/reading/operations.ts'
import { getOrCreate } from '../../support/maps.ts'
import { conversationNamedBy, type MappedRun, type MappedTrace } from '../analyze/runs.ts'

/** Enough that a round's few queries and inserts cost little beside its checks. */
const SPANS_IN_A_ROUND = 2000

export async function* inRounds(runs: AsyncIterable<MappedRun>): AsyncGenerator<MappedRun[]> {
  let round: MappedRun[] = []
  let spans = 0
  for await (const run of runs) {
    round.push(run)
    for (const { operations } of run) spans += Math.max(1, operations.length)
    if (spans < SPANS_IN_A_ROUND) continue
    yield round
    round = []
    spans = 0
  }
  if (round.length > 0) yield round
}

/** A trace in hand, or the id of a stored one, with the conversation that it names. */
type Part = Conversation & { readonly traceId: string; readonly trace?: MappedTrace }

/** These runs with what storage has of them besides: more of their traces' records, and their conversations' other traces. */
export async function* wholeRuns(
  runs: readonly MappedRun[],
  store: Store,
  mapper: Mapper,
  maxConversationTraces: number,
): AsyncGenerator<MappedRun> {
  const inHand = new Map(runs.flat().map((trace) => [trace.traceId, trace]))
  const partial = [...(await store.records.idsOf(inHand.keys()))].filter(([traceId, { spanIds, logIds }]) => {
    const trace = inHand.get(traceId) as MappedTrace
    return trace.operations.length < spanIds.size || trace.logCount < logIds.size
  })
  for (const trace of await readTraces(
    store,
    mapper,
    partial.map(([traceId]) => traceId),
  ))
    inHand.set(trace.traceId, trace)

  const parts: Part[] = []
  for (const trace of inHand.values()) {
    if (trace.operations.length === 0) continue
    const conversation = conversationNamedBy(trace)
    if (conversation.id === '') yield [trace]
    else parts.push({ ...conversation, traceId: trace.traceId, trace })
  }
  const members = await store.conversations.members(new Set(parts.map(({ id }) => id)), maxConversationTraces + 1)
  const others = members.filter(({ traceId }) => !inHand.has(traceId))
  for (const conversation of byConversation<Part>([...parts, ...others], (part) => part)) {
    const own = conversation.flatMap(({ trace }) => trace ?? [])
    const stored = conversation.flatMap(({ trace, traceId }) => (trace ? [] : traceId))
    if (conversation.length > maxConversationTraces) yield* own.map((trace) => [trace])
    // Retention may have taken the trace that linked two services.
    else if (own.length > 0) yield* byConversation([...own, ...(await readTraces(store, mapper, stored))], named)
  }
}

function named(trace: MappedTrace): Conversation {
  const conversation = conversationNamedBy(trace)
  return conversation.id === '' ? { id: trace.traceId, services: [] } : conversation
}

async function readTraces(store: Store, mapper: Mapper, traceIds: readonly string[]): Promise<MappedTrace[]> {
  const stored = await store.records.idsOf(traceIds)
  const refs = [...stored].flatMap(([traceId, { spanIds }]) => [...spanIds].map((spanId) => ({ traceId, spanId })))
  const logCountOf = (traceId: string): number => stored.get(traceId)?.logIds.size ?? 0
  const byTrace = new Map<string, Operation[]>()
  for (const operation of await readOperations(store, mapper, refs, (traceId) => logCountOf(traceId) > 0))
    getOrCreate(byTrace, operation.traceId, () => []).push(operation)
  return [...byTrace].map(([traceId, operations]) => ({ traceId, operations, logCount: logCountOf(traceId) }))
}
