import { byTraceId, ID_FILTER, LABEL, type Table, TIME } from './table.ts'

/** A row for each migration that has run. Its name and columns can never change: every release reads it first. */
export const versions: Table = {
  name: 'sw_schema_versions',
  columns: { version: 'UInt32' },
  key: 'version',
  shardBy: 'version',
  keptForEver: true,
  erasedWith: null,
}

export const outbox: Table = {
  name: 'sw_outbox',
  columns: {
    queue: LABEL,
    sequence: 'UInt64 CODEC(Delta, ZSTD(1))',
    trace_id: 'String',
    item_id: 'String',
    payload: 'String',
  },
  key: 'queue, sequence, trace_id, item_id',
  indexes: { by_trace: `trace_id ${ID_FILTER}` },
  shardBy: 'queue',
  erasedWith: byTraceId,
  settings: { index_granularity: 1024 },
}

export const setAside: Table = {
  name: 'sw_set_aside',
  columns: { time: TIME, stage: LABEL, trace_id: 'String', item_id: 'String', reason: 'String' },
  key: 'trace_id, stage, item_id',
  shardBy: 'trace_id',
  erasedWith: byTraceId,
}

export const checkpoints: Table = {
  name: 'sw_checkpoints',
  columns: { name: 'String', value: 'String' },
  key: 'name',
  shardBy: 'name',
  keptForEver: true,
  erasedWith: null,
}
