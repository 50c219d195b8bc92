import { byTraceId, LABEL, OPTIONAL_LABEL, RANGE_FILTER, type Table, TIME, type View } from './table.ts'

const TOKENS = 'Nullable(Int64)'

/** A row for each span that tells of a call. One that turns out to repeat another's is written again as `none`. */
export const calls: Table = {
  name: 'sw_calls',
  columns: {
    trace_id: 'String',
    span_id: 'String',
    records: 'UInt64',
    kind: LABEL,
    service: LABEL,
    agent: OPTIONAL_LABEL,
    start_time: TIME,
    duration_ms: 'Float64',
    failed: 'Bool',
    provider: OPTIONAL_LABEL,
    model: OPTIONAL_LABEL,
    prompt: 'Nullable(String)',
    toolset: 'Nullable(String)',
    input_tokens: TOKENS,
    output_tokens: TOKENS,
    cache_read_tokens: TOKENS,
    cache_write_tokens: TOKENS,
    reasoning_tokens: TOKENS,
    cost_usd: 'Nullable(Float64)',
    finish_reason: OPTIONAL_LABEL,
    tools: 'Array(Tuple(tool String, call_id Nullable(String), effect String, outcome String, failed Bool))',
  },
  key: 'trace_id, span_id',
  version: 'records',
  indexes: { by_time: `start_time ${RANGE_FILTER}` },
  shardBy: 'trace_id',
  erasedWith: byTraceId,
  settings: { index_granularity: 1024 },
}

const WHOSE = 'trace_id, span_id, service, agent, start_time'

export const callViews: readonly View[] = [
  {
    name: 'llm_calls',
    select: (from) => `
      SELECT ${WHOSE}, duration_ms, provider, model, prompt, input_tokens, output_tokens, cache_read_tokens,
        cache_write_tokens, reasoning_tokens, cost_usd, finish_reason, failed
      FROM ${from(calls)} FINAL WHERE kind = 'model'`,
  },
  {
    name: 'tool_calls',
    select: (from) => `
      SELECT ${WHOSE}, own_ms AS duration_ms, call.1 AS tool, call.2 AS call_id, call.3 AS effect, call.4 AS outcome,
        call.5 AS failed
      FROM (SELECT ${WHOSE}, if(kind = 'tool', duration_ms, NULL) AS own_ms, arrayJoin(tools) AS call FROM ${from(calls)} FINAL)`,
  },
]
