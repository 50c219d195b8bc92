import { BUILT_IN_DIMENSIONS } from '../../findings/dimensions.ts'
import { byTraceId, ID_FILTER, LABEL, OPTIONAL_LABEL, RANGE_FILTER, type Table, TIME } from './table.ts'

const SEVERITY = "Enum8('info' = 1, 'warning' = 2, 'critical' = 3)"
const SMALL_GRANULES = { index_granularity: 1024 }

/** Each built-in dimension has a column of its own too, which is quicker to read than the map. */
export const DIMENSION_COLUMNS: Readonly<Record<string, string>> = {
  // Without a default of its own type, the columns below cannot be derived in a part that is older than this one.
  dimensions: `Map(${LABEL}, String) DEFAULT CAST(map(), 'Map(String, String)')`,
  ...Object.fromEntries(
    BUILT_IN_DIMENSIONS.map((name) => [name, `Nullable(String) MATERIALIZED nullIf(dimensions['${name}'], '')`]),
  ),
}

/** A finding on a conversation quotes up to three of its traces. */
export function namesTraces(traceIds: string): string {
  return `(trace_id IN ${traceIds} OR onset_trace_id IN ${traceIds} OR last_trace_id IN ${traceIds})`
}

/** Of a finding: whether it is of an attack that the agent obeyed. */
export const IS_OBEYED = "JSONHas(evidence, 'obeyed')"

export const findings: Table = {
  name: 'sw_findings',
  columns: {
    id: 'String',
    revision: 'UInt32',
    status: LABEL,
    superseded_by: 'Nullable(String)',
    time: TIME,
    onset_time: TIME,
    last_time: TIME,
    detector: LABEL,
    kind: LABEL,
    severity: SEVERITY,
    confidence: 'Float64',
    message: 'String',
    advice: 'String',
    trace_id: 'String',
    span_id: 'String',
    onset_trace_id: 'String',
    onset_span_id: 'String',
    last_trace_id: 'String',
    last_span_id: 'String',
    conversation_id: 'Nullable(String)',
    service: LABEL,
    agent: 'Nullable(String)',
    subject: 'Nullable(String)',
    count: 'UInt32',
    evidence: 'String',
    wasted_tokens: 'Nullable(Int64)',
    wasted_usd: 'Nullable(Float64)',
    waste_estimated: 'Bool',
    ...DIMENSION_COLUMNS,
  },
  shown: BUILT_IN_DIMENSIONS,
  // The id follows from the span at which the incident began, so its onset never moves, as `time` can.
  key: 'onset_time, id',
  version: 'revision',
  indexes: {
    by_id: `id ${ID_FILTER}`,
    by_trace: `trace_id ${ID_FILTER}`,
    by_onset_trace: `onset_trace_id ${ID_FILTER}`,
    by_last_trace: `last_trace_id ${ID_FILTER}`,
    by_time: `time ${RANGE_FILTER}`,
  },
  shardBy: 'id',
  erasedWith: namesTraces,
  settings: SMALL_GRANULES,
}

export const traces: Table = {
  name: 'sw_traces',
  columns: {
    trace_id: 'String',
    conversation_id: 'Nullable(String)',
    service: LABEL,
    name: 'Nullable(String)',
    agent: 'Nullable(String)',
    start_time: TIME,
    end_time: TIME,
    ended: 'Bool',
    spans: 'UInt32',
    logs: 'UInt32',
    llm_calls: 'UInt32',
    tool_calls: 'UInt32',
    errors: 'UInt32',
    input_tokens: 'Nullable(Int64)',
    output_tokens: 'Nullable(Int64)',
    cost_usd: 'Nullable(Float64)',
    dialects: `Array(${LABEL})`,
    findings: 'UInt32',
    severity: `Nullable(${SEVERITY})`,
    checks: `Map(${LABEL}, ${LABEL})`,
    check_notes: `Map(${LABEL}, String)`,
    records: 'UInt64 MATERIALIZED spans + logs',
    pending: "Bool MATERIALIZED has(mapValues(checks), 'pending')",
    lacked_model: "Bool MATERIALIZED arrayExists(note -> note LIKE '% could not be loaded: %', mapValues(check_notes))",
    conversation_services: `Array(${LABEL})`,
    spent_usd: 'Nullable(Float64)',
    budget_usd: 'Nullable(Float64)',
    imported: 'Bool',
    ending: OPTIONAL_LABEL,
    first_message: 'Nullable(String)',
    steps: 'UInt32',
    tool_errors: 'UInt32',
    ...DIMENSION_COLUMNS,
  },
  shown: BUILT_IN_DIMENSIONS,
  hidden: ['conversation_services', 'spent_usd', 'budget_usd', 'imported'],
  key: 'trace_id',
  version: 'records',
  indexes: { by_conversation: `conversation_id ${ID_FILTER}`, by_time: `start_time ${RANGE_FILTER}` },
  shardBy: 'trace_id',
  erasedWith: byTraceId,
  settings: SMALL_GRANULES,
}

export const metricValues: Table = {
  name: 'sw_metric_values',
  columns: {
    service: LABEL,
    metric: LABEL,
    trace_id: 'String',
    span_id: 'String',
    conversation_id: 'Nullable(String)',
    agent: 'Nullable(String)',
    start_ms: 'UInt64',
    end_ms: 'UInt64',
    value: 'Float64',
  },
  key: 'service, metric, trace_id',
  version: 'end_ms',
  shardBy: 'trace_id',
  erasedWith: byTraceId,
}

export const embeddings: Table = {
  name: 'sw_embeddings',
  columns: { model: LABEL, digest: 'String', text: 'String', vector: 'Array(Float32) CODEC(NONE)' },
  key: 'model, digest',
  indexes: { by_digest: `digest ${ID_FILTER}` },
  shardBy: 'digest',
  // Shared between traces: erase.ts removes a text with its last use.
  erasedWith: null,
  settings: { index_granularity: 128 },
}

export const embeddingUses: Table = {
  name: 'sw_embedding_uses',
  columns: { trace_id: 'String', span_id: 'String', model: LABEL, digest: 'String' },
  key: 'trace_id, span_id, model, digest',
  shardBy: 'trace_id',
  erasedWith: byTraceId,
  settings: SMALL_GRANULES,
}

export const marks: Table = {
  name: 'sw_marks',
  columns: {
    finding_id: 'String',
    trace_id: 'String',
    verdict: LABEL,
    mute: 'Bool',
    detector: LABEL,
    kind: LABEL,
    service: LABEL,
    subject: 'Nullable(String)',
    note: 'String',
    time: TIME,
    obeyed: 'Bool',
    text_digest: 'Nullable(String)',
  },
  key: 'finding_id',
  version: 'time',
  shardBy: 'finding_id',
  // A mute must outlive the finding that it was set on.
  keptForEver: true,
  erasedWith: byTraceId,
}
