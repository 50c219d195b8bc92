import type { Severity } from '../detectors/incident.ts'
import { allOf, amongTexts, equals, hasPrefix, quote, type TimeRange, within } from './sql.ts'

export const DEFAULT_LIMIT = 100

/** What lists of findings and of traces can both be narrowed by. */
export interface ListFilter extends TimeRange {
  /** This severity or worse. */
  readonly minSeverity?: Severity
  readonly service?: string
  /** Any of these. */
  readonly services?: readonly string[]
  readonly agent?: string
  readonly conversationId?: string
  /** A whole trace id, or its start. */
  readonly traceIdPrefix?: string
  readonly limit?: number
}

const TRACE_ID_LENGTH = 32

export function listCondition(timeColumn: string, filter: ListFilter): string {
  const { minSeverity, traceIdPrefix } = filter
  return allOf(
    within(timeColumn, filter),
    minSeverity === undefined ? undefined : `severity >= ${quote(minSeverity)}`,
    equals('service', filter.service),
    filter.services && `(${amongTexts('service', filter.services).join(' OR ')})`,
    equals('agent', filter.agent),
    equals('conversation_id', filter.conversationId),
    // Only equality can use a Bloom filter.
    (traceIdPrefix?.length === TRACE_ID_LENGTH ? equals : hasPrefix)('trace_id', traceIdPrefix),
  )
}
