import type { RetrievalOperation } from '../../dialects/operation.ts'
import { excerpt } from '../../support/text.ts'
import type { Context, Processor } from '../detector.ts'
import type { Incident } from '../incident.ts'
import { named } from '../shared/naming.ts'
import { WEAK } from './problem.ts'

const CONFIDENCE = 0.9

/** A trace's empty retrievals are one incident. It is only `info` where another retrieval there found something. */
export function startEmptyCheck(context: Context<unknown>): Processor<void> {
  const traces = new Map<string, { incident?: Incident; hasFound: boolean }>()
  return {
    onOperation(operation) {
      if (operation.kind !== 'retrieval' || operation.error || !operation.documents) return
      const trace = traces.get(operation.traceId) ?? { hasFound: false }
      traces.set(operation.traceId, trace)
      if (operation.documents.some(({ content }) => content?.trim() !== '')) trace.hasFound = true
      else trace.incident = incidentAt(operation, trace.incident)
      if (trace.incident) context.report(trace.hasFound ? { ...trace.incident, ...WEAK } : trace.incident)
    },
  }
}

function incidentAt(operation: RetrievalOperation, earlier: Incident | undefined): Incident {
  if (earlier) return { ...earlier, at: operation, count: (earlier.count ?? 1) + 1 }
  const query = operation.query === undefined ? null : excerpt(operation.query)
  return {
    kind: 'empty',
    key: 'empty',
    severity: 'warning',
    confidence: CONFIDENCE,
    onset: operation,
    at: operation,
    subject: operation.name,
    message: query === null ? 'A retrieval returned nothing.' : `Nothing was retrieved for "${query}".`,
    advice: `Check that the index of ${named(operation.name)} is filled, and that its filters and score threshold are not too tight.`,
    evidence: { query },
  }
}
