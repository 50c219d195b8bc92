import type { CallSummary } from '../findings/call-summary.ts'
import { inChunks } from '../support/arrays.ts'
import type { Database } from './database.ts'
import { calls } from './schema/calls.ts'
import { storableCount, timeText } from './sql.ts'

/** An agent's span comes last and names it in every call of its run, however many they are. */
const ROWS_IN_AN_INSERT = 5000

/** What a span used, with the names of the tools that it `called`. */
export interface CallUse
  extends Pick<CallSummary, 'trace_id' | 'span_id' | 'kind' | 'agent' | 'model' | 'prompt' | 'toolset'> {
  readonly called: readonly string[]
}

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
  async write(summaries: Iterable<CallSummary>): Promise<void> {
    for (const some of inChunks(summaries, ROWS_IN_AN_INSERT)) await this.database.write(calls, some.map(callRow))
  }

  /** The distinct calls of each trace, each with one span that made it, by trace and span. */
  distinct(traceIds: Iterable<string>): Promise<CallUse[]> {
    return this.database.selectByIds(
      traceIds,
      (list) => `SELECT trace_id, min(id) AS span_id, kind, agent, model, prompt, toolset, called
        FROM (SELECT trace_id, span_id AS id, kind, agent, model, prompt, toolset, arrayMap(call -> call.1, tools) AS called
              FROM ${this.database.nameOf(calls)} FINAL WHERE trace_id IN ${list})
        GROUP BY trace_id, kind, agent, model, prompt, toolset, called ORDER BY trace_id, span_id`,
    )
  }
}
