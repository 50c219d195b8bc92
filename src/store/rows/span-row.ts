import type { Span } from '../../otlp/types.ts'
import { clampNs } from '../sql.ts'
import { exactRow, type Int64, type OriginColumns, type Origins, type Rare, rareText, sharedRare } from './record.ts'
import { restoreAttributes, storeAttributes } from './values.ts'

export interface SpanColumns {
  trace_id: string
  span_id: string
  parent_span_id: string
  trace_state: string
  flags: number
  name: string
  kind: number
  start_time: Int64
  duration: Int64
  status_code: number
  status_message: string
  attribute_keys: string[]
  attribute_values: string[]
  attribute_types: string
  rare: string
  event_times?: Int64[]
  event_names?: string[]
  event_keys?: string[][]
  event_values?: string[][]
  event_types?: string[]
  link_trace_ids?: string[]
  link_span_ids?: string[]
  link_trace_states?: string[]
  link_flags?: number[]
  link_keys?: string[][]
  link_values?: string[][]
  link_types?: string[]
}

export type SpanRow = SpanColumns & OriginColumns

/** What to select for a `SpanRow`. */
export const SPAN_ROW = `* REPLACE (toString(toUnixTimestamp64Nano(start_time)) AS start_time,
  toString(duration) AS duration, arrayMap(t -> toString(t), event_times) AS event_times)`

function droppedCounts(items: readonly { droppedAttributesCount: number }[]): number[] | undefined {
  return items.some((item) => item.droppedAttributesCount > 0)
    ? items.map((item) => item.droppedAttributesCount)
    : undefined
}

function eventColumns({ events }: Span): Partial<SpanColumns> {
  const attributes = events.map((event) => storeAttributes(event.attributes))
  return {
    event_times: events.map((event) => event.timeNs),
    event_names: events.map((event) => event.name),
    event_keys: attributes.map(({ keys }) => keys),
    event_values: attributes.map(({ values }) => values),
    event_types: attributes.map(({ types }) => types),
  }
}

function linkColumns({ links }: Span): Partial<SpanColumns> {
  const attributes = links.map((link) => storeAttributes(link.attributes))
  return {
    link_trace_ids: links.map((link) => link.traceId),
    link_span_ids: links.map((link) => link.spanId),
    link_trace_states: links.map((link) => link.traceState),
    link_flags: links.map((link) => link.flags),
    link_keys: attributes.map(({ keys }) => keys),
    link_values: attributes.map(({ values }) => values),
    link_types: attributes.map(({ types }) => types),
  }
}

export function spanColumns(span: Span): SpanColumns {
  const start = clampNs(span.startNs)
  const duration = span.endNs > span.startNs ? clampNs(span.endNs) - start : 0n
  const timesFit = start === span.startNs && start + duration === span.endNs
  const rare: Rare = sharedRare(span)
  rare.droppedEvents = span.droppedEventsCount || undefined
  rare.droppedLinks = span.droppedLinksCount || undefined
  rare.eventsDropped = droppedCounts(span.events)
  rare.linksDropped = droppedCounts(span.links)
  rare.times = timesFit ? undefined : [String(span.startNs), String(span.endNs)]
  const attributes = storeAttributes(span.attributes)
  const columns: SpanColumns = {
    trace_id: span.traceId,
    span_id: span.spanId,
    parent_span_id: span.parentSpanId,
    trace_state: span.traceState,
    flags: span.flags,
    name: span.name,
    kind: span.kind,
    start_time: start,
    duration,
    status_code: span.statusCode,
    status_message: span.statusMessage,
    attribute_keys: attributes.keys,
    attribute_values: attributes.values,
    attribute_types: attributes.types,
    rare: rareText(rare),
  }
  if (span.events.length > 0) Object.assign(columns, eventColumns(span))
  if (span.links.length > 0) Object.assign(columns, linkColumns(span))
  return columns
}

export function restoreSpan(stored: SpanRow, origins: Origins): Span {
  const { row, rare } = exactRow(stored)
  const startNs = BigInt(rare.times?.[0] ?? row.start_time)
  return {
    resource: origins.resource(row, rare),
    scope: origins.scope(row, rare),
    traceId: row.trace_id,
    spanId: row.span_id,
    parentSpanId: row.parent_span_id,
    traceState: row.trace_state,
    flags: row.flags,
    name: row.name,
    kind: row.kind,
    startNs,
    endNs: rare.times ? BigInt(rare.times[1]) : startNs + BigInt(row.duration),
    attributes: restoreAttributes(row.attribute_keys, row.attribute_values, row.attribute_types),
    droppedAttributesCount: rare.dropped ?? 0,
    events: (row.event_names ?? []).map((name, index) => ({
      timeNs: BigInt(row.event_times?.[index] ?? 0),
      name,
      attributes: restoreAttributes(row.event_keys?.[index], row.event_values?.[index], row.event_types?.[index]),
      droppedAttributesCount: rare.eventsDropped?.[index] ?? 0,
    })),
    droppedEventsCount: rare.droppedEvents ?? 0,
    links: (row.link_trace_ids ?? []).map((traceId, index) => ({
      traceId,
      spanId: row.link_span_ids?.[index] ?? '',
      traceState: row.link_trace_states?.[index] ?? '',
      attributes: restoreAttributes(row.link_keys?.[index], row.link_values?.[index], row.link_types?.[index]),
      droppedAttributesCount: rare.linksDropped?.[index] ?? 0,
      flags: row.link_flags?.[index] ?? 0,
    })),
    droppedLinksCount: rare.droppedLinks ?? 0,
    statusCode: row.status_code,
    statusMessage: row.status_message,
  }
}
