import { logId } from '../../otlp/protobuf/encode.ts'
import type { LogRecord } from '../../otlp/types.ts'
import { clampNs } from '../sql.ts'
import { exactRow, type Int64, type OriginColumns, type Origins, rareText, sharedRare } from './record.ts'
import { restoreAttributes, restoreValue, storeAttributes, typeCode, valueText } from './values.ts'

export interface LogColumns {
  trace_id: string
  span_id: string
  log_id: string
  flags: number
  time: Int64
  time_ns: Int64
  observed_time_ns: Int64
  severity_number: number
  severity_text: string
  event_name: string
  body: string
  body_type: string
  attribute_keys: string[]
  attribute_values: string[]
  attribute_types: string
  rare: string
}

export type LogRow = LogColumns & OriginColumns

/** What to select for a `LogRow`. */
export const LOG_ROW = '* REPLACE (toString(time_ns) AS time_ns, toString(observed_time_ns) AS observed_time_ns)'

export function logColumns(log: LogRecord): LogColumns {
  const attributes = storeAttributes(log.attributes)
  return {
    trace_id: log.traceId,
    span_id: log.spanId,
    log_id: logId(log),
    flags: log.flags,
    time: clampNs(log.timeNs || log.observedTimeNs),
    time_ns: log.timeNs,
    observed_time_ns: log.observedTimeNs,
    severity_number: log.severityNumber,
    severity_text: log.severityText,
    event_name: log.eventName,
    body: valueText(log.body),
    body_type: typeCode(log.body),
    attribute_keys: attributes.keys,
    attribute_values: attributes.values,
    attribute_types: attributes.types,
    rare: rareText(sharedRare(log)),
  }
}

export function restoreLog(stored: LogRow, origins: Origins): LogRecord {
  const { row, rare } = exactRow(stored)
  return {
    resource: origins.resource(row, rare),
    scope: origins.scope(row, rare),
    traceId: row.trace_id,
    spanId: row.span_id,
    flags: row.flags,
    timeNs: BigInt(row.time_ns),
    observedTimeNs: BigInt(row.observed_time_ns),
    severityNumber: row.severity_number,
    severityText: row.severity_text,
    eventName: row.event_name,
    body: restoreValue(row.body, row.body_type),
    attributes: restoreAttributes(row.attribute_keys, row.attribute_values, row.attribute_types),
    droppedAttributesCount: rare.dropped ?? 0,
  }
}
