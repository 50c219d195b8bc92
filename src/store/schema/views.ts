import { MAX_TIME_NS } from '../sql.ts'
import { setAside } from './bookkeeping.ts'
import { logs, spans } from './records.ts'
import { embeddings, embeddingUses, findings, marks, traces } from './results.ts'
import { LABEL, type Table, type View, writtenColumns } from './table.ts'

const MAP = `Map(${LABEL}, String)`
/** Applies a condition on the time, which is in the sort key, before any content is read. */
const FILTER_FIRST = 'SETTINGS optimize_move_to_prewhere_if_final = 1'
const SPAN_KINDS = "['Unspecified', 'Internal', 'Server', 'Client', 'Producer', 'Consumer']"

export function columnsOf(table: Table): string {
  return writtenColumns(table)
    .filter((name) => !table.hidden?.includes(name))
    .join(', ')
}

function latestRows(name: string, table: Table, condition = 'true'): View {
  const columns = [columnsOf(table), ...(table.shown ?? [])].join(', ')
  return { name, select: (from) => `SELECT ${columns} FROM ${from(table)} FINAL WHERE ${condition}` }
}

const mapOf = (prefix: string) => `CAST((${prefix}_keys, ${prefix}_values), '${MAP}')`
const mapsOf = (prefix: string) => `arrayMap((k, v) -> CAST((k, v), '${MAP}'), ${prefix}_keys, ${prefix}_values)`

const findingEvents = (table: string) => `
  SELECT trace_id, span_id, arraySort(groupArray((time, id, map(
    'spanwatch.finding.id', id,
    'spanwatch.finding.detector', toString(detector),
    'spanwatch.finding.kind', toString(kind),
    'spanwatch.finding.severity', toString(severity),
    'spanwatch.finding.confidence', toString(confidence),
    'spanwatch.finding.message', message)))) AS found
  FROM ${table} FINAL WHERE status = 'active' GROUP BY trace_id, span_id`

const otelTraces: View = {
  name: 'otel_traces',
  select: (from) => `
    SELECT
      start_time AS Timestamp,
      s.trace_id AS TraceId,
      s.span_id AS SpanId,
      parent_span_id AS ParentSpanId,
      trace_state AS TraceState,
      name AS SpanName,
      toLowCardinality(transform(kind, [0, 1, 2, 3, 4, 5], ${SPAN_KINDS}, 'Unspecified')) AS SpanKind,
      service AS ServiceName,
      ${mapOf('resource')} AS ResourceAttributes,
      toString(scope_name) AS ScopeName,
      toString(scope_version) AS ScopeVersion,
      ${mapOf('attribute')} AS SpanAttributes,
      duration AS Duration,
      toLowCardinality(transform(status_code, [1, 2], ['Ok', 'Error'], 'Unset')) AS StatusCode,
      status_message AS StatusMessage,
      arrayConcat(
        arrayMap(t -> fromUnixTimestamp64Nano(toInt64(least(t, ${MAX_TIME_NS})), 'UTC'), event_times),
        arrayMap(e -> addNanoseconds(start_time, duration), found)) AS \`Events.Timestamp\`,
      CAST(arrayConcat(event_names, arrayMap(e -> 'spanwatch.finding', found)), 'Array(${LABEL})') AS \`Events.Name\`,
      CAST(arrayConcat(${mapsOf('event')}, arrayMap(e -> e.3, found)), 'Array(${MAP})') AS \`Events.Attributes\`,
      link_trace_ids AS \`Links.TraceId\`,
      link_span_ids AS \`Links.SpanId\`,
      link_trace_states AS \`Links.TraceState\`,
      ${mapsOf('link')} AS \`Links.Attributes\`
    FROM (SELECT * FROM ${from(spans)} FINAL ${FILTER_FIRST}) AS s
    LEFT JOIN (${findingEvents(from(findings))}) AS f ON s.trace_id = f.trace_id AND s.span_id = f.span_id`,
}

const otelLogs: View = {
  name: 'otel_logs',
  select: (from) => `
    SELECT
      time AS Timestamp,
      trace_id AS TraceId,
      span_id AS SpanId,
      toUInt8(flags) AS TraceFlags,
      severity_text AS SeverityText,
      toUInt8(severity_number) AS SeverityNumber,
      service AS ServiceName,
      body AS Body,
      resource_schema_url AS ResourceSchemaUrl,
      ${mapOf('resource')} AS ResourceAttributes,
      scope_schema_url AS ScopeSchemaUrl,
      toString(scope_name) AS ScopeName,
      scope_version AS ScopeVersion,
      ${mapOf('scope')} AS ScopeAttributes,
      ${mapOf('attribute')} AS LogAttributes,
      toString(event_name) AS EventName
    FROM ${from(logs)} FINAL ${FILTER_FIRST}`,
}

export const views: readonly View[] = [
  latestRows('findings', findings, "status = 'active'"),
  latestRows('all_findings', findings),
  latestRows('traces', traces),
  latestRows('embeddings', embeddings),
  latestRows('embedding_uses', embeddingUses),
  latestRows('marks', marks),
  latestRows('set_aside', setAside),
  otelTraces,
  otelLogs,
]
