import { MEGABYTE } from '../../support/bytes.ts'
import { byTraceId, ID_FILTER, LABEL, RANGE_FILTER, type Table } from './table.ts'

const NANOSECOND_TIME = "DateTime64(9, 'UTC')"
/**
 * Rows are sorted by trace, and these columns have large blocks and a window that spans them (2 to the 25th bytes).
 * So a message that is sent again is found earlier in its block, and takes a few bytes.
 */
const CONTENT = `CODEC(ZSTD(1, 25)) SETTINGS (min_compress_block_size = ${MEGABYTE}, max_compress_block_size = ${32 * MEGABYTE})`

/** The three columns that hold a set of attributes. See rows/values.ts. */
function attributeColumns(prefix: string, valueCodec = ''): Record<string, string> {
  return {
    [`${prefix}_keys`]: `Array(${LABEL})`,
    [`${prefix}_values`]: `Array(String) ${valueCodec}`,
    [`${prefix}_types`]: 'String',
  }
}

const sharedColumns = {
  trace_id: 'String',
  span_id: 'String',
  flags: 'UInt32',
  service: LABEL,
  ...attributeColumns('attribute', CONTENT),
  ...attributeColumns('resource'),
  resource_schema_url: LABEL,
  scope_name: LABEL,
  scope_version: LABEL,
  scope_schema_url: LABEL,
  ...attributeColumns('scope'),
  rare: 'String',
  node: LABEL,
  // The copy that came first wins, as it does in the history that the detectors saw.
  precedence: 'UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Milli(written_at)))',
}

const sharedLayout = {
  version: 'precedence',
  daily: true,
  erasedWith: byTraceId,
  settings: {
    // Reading a trace takes a whole granule, and a merge holds one of each part. Tables made by version 1 keep 1,024.
    index_granularity: 256,
    index_granularity_bytes: 16 * MEGABYTE,
    merge_max_block_size_bytes: 16 * MEGABYTE,
  },
}

export const spans: Table = {
  ...sharedLayout,
  name: 'sw_spans',
  columns: {
    ...sharedColumns,
    parent_span_id: 'String',
    trace_state: 'String',
    name: LABEL,
    kind: 'Int32',
    start_time: `${NANOSECOND_TIME} CODEC(Delta, ZSTD(1))`,
    duration: 'UInt64',
    status_code: 'Int32',
    status_message: 'String',
    event_times: 'Array(UInt64) CODEC(Delta, ZSTD(1))',
    event_names: `Array(${LABEL})`,
    event_keys: `Array(Array(${LABEL}))`,
    event_values: `Array(Array(String)) ${CONTENT}`,
    event_types: 'Array(String)',
    link_trace_ids: 'Array(String)',
    link_span_ids: 'Array(String)',
    link_trace_states: 'Array(String)',
    link_flags: 'Array(UInt32)',
    link_keys: `Array(Array(${LABEL}))`,
    link_values: 'Array(Array(String))',
    link_types: 'Array(String)',
  },
  key: 'trace_id, start_time, span_id',
  indexes: { by_trace: `trace_id ${ID_FILTER}`, by_time: `start_time ${RANGE_FILTER}` },
  shardBy: 'trace_id',
}

export const logs: Table = {
  ...sharedLayout,
  name: 'sw_logs',
  columns: {
    ...sharedColumns,
    log_id: 'String',
    time: `${NANOSECOND_TIME} CODEC(Delta, ZSTD(1))`,
    time_ns: 'UInt64 CODEC(Delta, ZSTD(1))',
    observed_time_ns: 'UInt64 CODEC(Delta, ZSTD(1))',
    severity_number: 'Int32',
    severity_text: LABEL,
    event_name: LABEL,
    body: `String ${CONTENT}`,
    body_type: 'String',
  },
  key: 'trace_id, time, log_id',
  indexes: { by_trace: `trace_id ${ID_FILTER}`, by_time: `time ${RANGE_FILTER}` },
  shardBy: "if(trace_id = '', log_id, trace_id)",
}
