import type { Mapper } from '../../dialects/index.ts'
import type { Operation } from '../../dialects/operation.ts'
import type { Finding } from '../../findings/finding.ts'
import type { TraceSummary } from '../../findings/trace-summary.ts'
import { TraceHistory } from '../../history/trace-history.ts'
import type { Catalog } from '../../models/types.ts'
import type { Store } from '../index.ts'
import { readOperations } from './operations.ts'

/** One stored trace, for a person to look at. */
export interface StoredTrace {
  /** Undefined in the moment between a trace's first spans being stored and checked. */
  readonly summary: TraceSummary | undefined
  /** The active findings that began, showed or went on in it. */
  readonly findings: readonly Finding[]
  /** Its spans as they count in the history, with each call and its usage once. */
  readonly operations: readonly Operation[]
}

export async function readStoredTrace(
  store: Store,
  traceId: string,
  mapper: Mapper,
  catalog: Catalog,
): Promise<StoredTrace | undefined> {
  const [ids, [summary], findings] = await Promise.all([
    store.records.idsOf([traceId]),
    store.traces.get([traceId]),
    store.findings.ofTraces([traceId]),
  ])
  const stored = ids.get(traceId)
  if (!stored || stored.spanIds.size === 0) return undefined
  const history = new TraceHistory(traceId, catalog)
  const refs = [...stored.spanIds].map((spanId) => ({ traceId, spanId }))
  for (const operation of await readOperations(store, mapper, refs, () => stored.logIds.size > 0))
    history.add(operation)
  const operations = history.resolve().map(({ after }) => after.operation)
  return { summary, findings: findings.filter(({ status }) => status === 'active'), operations }
}
