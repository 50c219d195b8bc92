import { setImmediate } from 'node:timers/promises'
import type { Setup } from '../config/setup.ts'
import type { DetectorPlan } from '../detectors/plan.ts'
import { Engine } from '../engine/engine.ts'
import type { CallSummary } from '../findings/call-summary.ts'
import type { TraceSummary } from '../findings/trace-summary.ts'
import type { Store } from '../store/index.ts'
import type { OldTrace } from '../store/old-traces.ts'
import { readOperations } from '../store/reading/operations.ts'
import type { Background } from '../support/background.ts'
import { messageOf } from '../support/errors.ts'
import { isolateFaults } from '../support/isolate.ts'

export interface BackfillOptions {
  readonly background: Pick<Background, 'logger' | 'signal'>
  /** Whether the checks have the trace in memory, and so will write it themselves. */
  isInUse(traceId: string): boolean
}

const TRACES_IN_A_PAGE = 2000
const SPANS_IN_A_ROUND = 4000
/** By default, further traces of a conversation were checked alone. */
const MAX_CONVERSATION_TRACES = 1000
const NONE: readonly never[] = []
const NO_CHECKS: DetectorPlan = { detectors: NONE, for: () => NONE }

/**
 * The part of the upgrade to schema version 2 that SQL cannot do: it reads the spans of older traces again, for their
 * dimensions, calls, first message and ending. No detector runs. What a crash cuts short is found again by its null `ending`.
 */
export async function backfill(store: Store, setup: Setup, { background, isInUse }: BackfillOptions): Promise<void> {
  const { logger, signal } = background
  let done = 0
  for (let page = await store.oldTraces.after('', TRACES_IN_A_PAGE); page.length > 0; ) {
    if (done === 0) logger.info('Filling in the dimensions and calls of the traces from an earlier release.')
    for (const round of inRounds(page)) {
      signal.throwIfAborted()
      const idsOf = (some: readonly OldTrace[]) => some.map(({ trace_id }) => trace_id).filter((id) => !isInUse(id))
      const faults = await isolateFaults(round, async (some) => {
        const { summaries, calls } = await readAgain(store, setup, some)
        await store.oldTraces.fillIn(idsOf(some), summaries, calls)
      })
      for (const { item, error } of faults) {
        logger.warn('A trace could not be read again, and has no dimensions or calls.', {
          trace_id: item.trace_id,
          cause: messageOf(error),
        })
        await store.oldTraces.fillIn(idsOf([item]), [], [])
      }
      done += round.length
    }
    page = await store.oldTraces.after(page.at(-1)?.trace_id ?? '', TRACES_IN_A_PAGE)
  }
  if (done > 0) logger.info('The traces from an earlier release are filled in.', { traces: done })
}

function* inRounds(traces: readonly OldTrace[]): Generator<OldTrace[]> {
  let round: OldTrace[] = []
  let spans = 0
  for (const trace of traces) {
    round.push(trace)
    spans += trace.spans
    if (spans < SPANS_IN_A_ROUND) continue
    yield round
    round = []
    spans = 0
  }
  if (round.length > 0) yield round
}

async function readAgain(
  store: Store,
  { mapper, services }: Setup,
  traces: readonly OldTrace[],
): Promise<{ summaries: TraceSummary[]; calls: CallSummary[] }> {
  const traceIds = traces.map(({ trace_id }) => trace_id)
  const all = new Set([...traceIds, ...(await nextTurnsOf(store, traces))])
  const stored = await store.records.idsOf(all)
  const refs = [...stored].flatMap(([traceId, { spanIds }]) => [...spanIds].map((spanId) => ({ traceId, spanId })))
  const engine = new Engine(NO_CHECKS, services)
  const hasLogs = (traceId: string): boolean => Boolean(stored.get(traceId)?.logIds.size)
  for (const operation of await readOperations(store, mapper, refs, hasLogs)) engine.add(operation)
  for (const [traceId, { logIds }] of stored) engine.setLogCount(traceId, logIds.size)
  const summaries: TraceSummary[] = []
  for (const run of engine.takeChanged()) {
    run.checkText()
    summaries.push(...run.report().summaries)
    await setImmediate()
  }
  return { summaries, calls: traceIds.flatMap((traceId) => engine.runOf(traceId)?.takeCalls(traceId) ?? []) }
}

/** Where tools have no spans, only the next trace of a conversation shows that a trace's last calls ran. */
async function nextTurnsOf(store: Store, traces: readonly OldTrace[]): Promise<string[]> {
  const traceIds = new Set(traces.map(({ trace_id }) => trace_id))
  const ids = traces.flatMap(({ conversation_id }) => conversation_id ?? [])
  const members = await store.conversations.members(ids, MAX_CONVERSATION_TRACES)
  return members.filter((_, index) => traceIds.has(members[index - 1]?.traceId ?? '')).map(({ traceId }) => traceId)
}
