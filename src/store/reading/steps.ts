import { LRUCache } from 'lru-cache'
import type { Mapper } from '../../dialects/index.ts'
import type { Operation } from '../../dialects/operation.ts'
import { compareOperations } from '../../history/order.ts'
import { RunHistory } from '../../history/run-history.ts'
import { type Step, spansOf } from '../../history/step.ts'
import { TraceHistory } from '../../history/trace-history.ts'
import type { Catalog } from '../../models/types.ts'
import type { Store, StoredIds } from '../index.ts'
import { readOperations } from './operations.ts'

export interface RunStep {
  readonly step: Step
  readonly agent: string | undefined
  /** The tool that it ran inside of, where it is that tool's affair and not an agent's. */
  readonly insideTool: string | undefined
}

interface ReadTrace {
  readonly operations: ReadonlyMap<string, Operation>
  readonly logCount: number
}

interface ReadRun {
  readonly traces: ReadonlyMap<string, ReadTrace>
  readonly steps: readonly RunStep[]
}

const RUNS_KEPT = 4
const KEEP_MS = 120_000
/** Parents can form a cycle. */
const MAX_ANCESTORS = 64

function enclosingTool({ parentSpanId }: Operation, operations: ReadTrace['operations']): string | undefined {
  let parent = operations.get(parentSpanId)
  for (let depth = 0; parent && parent.kind !== 'agent' && depth < MAX_ANCESTORS; depth++) {
    if (parent.kind === 'tool') return parent.toolName
    parent = operations.get(parent.parentSpanId)
  }
  return undefined
}

/** The steps of all its agents, as the detectors saw them, in the order in which they began. */
function stepsOf(traces: ReadRun['traces'], catalog: Catalog): RunStep[] {
  const run = new RunHistory()
  const histories = new Map<string, TraceHistory>()
  for (const [traceId, { operations }] of traces) {
    const history = new TraceHistory(traceId, catalog)
    histories.set(traceId, history)
    for (const operation of operations.values()) history.add(operation)
    for (const change of history.resolve()) run.change(change)
  }
  return run
    .apply()
    .flatMap(({ builder: { events, unfinished } }) => [
      ...events.flatMap((event) => (event.type === 'step' ? [event.step] : [])),
      ...(unfinished ? [unfinished] : []),
    ])
    .sort((a, b) => Number(a.first.startNs - b.first.startNs) || a.index - b.index)
    .map((step) => ({
      step,
      agent: histories.get(step.first.traceId)?.agentOf(step.first.spanId),
      insideTool: enclosingTool(step.first, traces.get(step.first.traceId)?.operations ?? new Map()),
    }))
}

/** Whether storage has only added spans to it: no log record has come that might complete one, and nothing was erased. */
function stillHolds({ operations, logCount }: ReadTrace, { spanIds, logIds }: StoredIds): boolean {
  return logCount === logIds.size && [...operations.keys()].every((spanId) => spanIds.has(spanId))
}

/** Reads stored runs as steps. It keeps the last few, so that watching a long run reads only its new spans. */
export class StoredSteps {
  private readonly runs = new LRUCache<string, Promise<ReadRun | undefined>>({
    max: RUNS_KEPT,
    ttl: KEEP_MS,
    ttlAutopurge: true,
  })

  constructor(
    private readonly store: Store,
    private readonly mapper: Mapper,
    private readonly catalog: Catalog,
  ) {}

  /** `key` names the run, whose traces may grow in number. Reads of one run take turns. */
  async read(key: string, traceIds: readonly string[]): Promise<readonly RunStep[]> {
    return (await this.readRun(key, traceIds)).steps
  }

  /** As `read`, with the spans that left a state and are part of no step, such as a graph's nodes. */
  async readWithNodes(
    key: string,
    traceIds: readonly string[],
  ): Promise<{ steps: readonly RunStep[]; nodes: Operation[] }> {
    const { steps, traces } = await this.readRun(key, traceIds)
    const withState = [...traces.values()].flatMap(({ operations }) =>
      [...operations.values()].filter(({ signals }) => signals?.state),
    )
    const inSteps = new Set(
      withState.length > 0 ? steps.flatMap(({ step }) => spansOf(step).map(({ spanId }) => spanId)) : [],
    )
    return { steps, nodes: withState.filter(({ spanId }) => !inSteps.has(spanId)).sort(compareOperations) }
  }

  private readRun(key: string, traceIds: readonly string[]): Promise<ReadRun> {
    const earlier = this.runs.get(key) ?? Promise.resolve(undefined)
    const current = earlier.then((known) => this.update(known, traceIds))
    this.runs.set(
      key,
      current.catch(() => earlier),
    )
    return current
  }

  private async update(known: ReadRun | undefined, traceIds: readonly string[]): Promise<ReadRun> {
    const stored = await this.store.records.idsOf(traceIds)
    const traces = new Map<string, { operations: Map<string, Operation>; logCount: number }>()
    const refs = [...stored].flatMap(([traceId, ids]) => {
      const before = known?.traces.get(traceId)
      const operations = new Map(before && stillHolds(before, ids) ? before.operations : [])
      traces.set(traceId, { operations, logCount: ids.logIds.size })
      return [...ids.spanIds].filter((spanId) => !operations.has(spanId)).map((spanId) => ({ traceId, spanId }))
    })
    const hasSameTraces = known?.traces.size === traces.size && [...traces.keys()].every((id) => known.traces.has(id))
    if (hasSameTraces && refs.length === 0) return known
    const hasLogs = (traceId: string) => Boolean(traces.get(traceId)?.logCount)
    for (const operation of await readOperations(this.store, this.mapper, refs, hasLogs))
      traces.get(operation.traceId)?.operations.set(operation.spanId, operation)
    return { traces, steps: stepsOf(traces, this.catalog) }
  }
}
