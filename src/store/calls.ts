import type { CallSummary } from '../findings/call-summary.ts'
import type { Database } from './database.ts'
import { calls } from './schema/calls.ts'
import { storableCount, timeText } from './sql.ts'

export function callRow(call: CallSummary): CallSummary {
  return {
    ...call,
    start_time: timeText(call.start_time),
    input_tokens: storableCount(call.input_tokens),
    output_tokens: storableCount(call.output_tokens),
    cache_read_tokens: storableCount(call.cache_read_tokens),
    cache_write_tokens: storableCount(call.cache_write_tokens),
    reasoning_tokens: storableCount(call.reasoning_tokens),
  }
}

/** The rows behind `llm_calls` and `tool_calls`. */
export class CallStore {
  constructor(private readonly database: Database) {}

  /** For each span, the summary that saw the most records wins, and then the later write. */
  write(summaries: readonly CallSummary[]): Promise<void> {
    return this.database.write(calls, summaries.map(callRow))
  }
}
