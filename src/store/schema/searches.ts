import { byTraceId, ID_FILTER, LABEL, type Table, type View } from './table.ts'

const layout = {
  indexes: { by_trace: `trace_id ${ID_FILTER}` },
  shardBy: 'trace_id',
  erasedWith: byTraceId,
}

/** What exact search was given and what it found. A row's id is the digest of its inputs, so it never changes. */
export const searches: Table = {
  ...layout,
  name: 'sw_searches',
  columns: {
    trace_id: 'String',
    search_id: 'String',
    previous_id: 'String',
    span_id: 'String',
    model: LABEL,
    epsilon: 'Float64',
    max_error: 'Float64',
    first_step: 'UInt32',
    texts: 'Array(String) CODEC(ZSTD(3))',
    revisit_steps: 'Array(UInt32)',
    earlier_steps: 'Array(UInt32)',
    distances: 'Array(Float32)',
  },
  key: 'trace_id, search_id',
  settings: { index_granularity: 256 },
}

/** The vectors of each search. A frame has a `vector`, or else `codes` that are multiples of `scale`. */
export const frames: Table = {
  ...layout,
  name: 'sw_search_frames',
  columns: {
    trace_id: 'String',
    search_id: 'String',
    frame: 'UInt32',
    steps: 'Array(UInt32)',
    vector: 'Array(Float32) CODEC(NONE)',
    codes: 'Array(Int16) CODEC(ZSTD(3))',
    scale: 'Float32',
  },
  key: 'trace_id, search_id, frame',
  settings: { index_granularity: 256 },
}

export const searchesView: View = {
  name: 'searches',
  select: (from) => `SELECT ${Object.keys(searches.columns).join(', ')} FROM ${from(searches)} FINAL`,
}
