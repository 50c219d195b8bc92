import type { Operation } from '../dialects/operation.ts'
import type { Run } from './run.ts'

/** The spans of some of a run's traces, as its checks have seen them. */
export function operationsByTrace(run: Run, traceIds: Iterable<string>): Map<string, Operation[]> {
  const operations = new Map([...traceIds].map((traceId): [string, Operation[]] => [traceId, []]))
  for (const { type, operation } of run.history.events)
    if (type === 'operation') operations.get(operation.traceId)?.push(operation)
  return operations
}
