import type { Severity } from '../detectors/incident.ts'
import { type Dimensions, isBuiltInDimension } from '../findings/dimensions.ts'
import { allOf, amongTexts, equals, hasPrefix, identifier, quote, type TimeRange, within } from './sql.ts'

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
  /** The value that each of these must have. An empty one asks for a dimension that is unknown. */
  readonly dimensions?: Dimensions
  readonly limit?: number
}

const TRACE_ID_LENGTH = 32

/** A dimension of a finding or a trace, as SQL. It is empty where the dimension is unknown. */
export function dimensionSql(name: string): string {
  return isBuiltInDimension(name) ? `ifNull(${identifier(name)}, '')` : `dimensions[${quote(name)}]`
}

export function listCondition(timeColumn: string, filter: ListFilter): string {
  const { minSeverity, traceIdPrefix } = filter
  return allOf(
    within(timeColumn, filter),
    minSeverity === undefined ? undefined : `severity >= ${quote(minSeverity)}`,
    equals('service', filter.service),
    filter.services && `(${amongTexts('service', filter.services).join(' OR ')})`,
    equals('agent', filter.agent),
    equals('conversation_id', filter.conversationId),
    ...Object.entries(filter.dimensions ?? {}).map(([name, value]) => equals(dimensionSql(name), value)),
    // Only equality can use a Bloom filter.
    (traceIdPrefix?.length === TRACE_ID_LENGTH ? equals : hasPrefix)('trace_id', traceIdPrefix),
  )
}
