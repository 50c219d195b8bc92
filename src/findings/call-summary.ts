import type { Outcome } from '../annotations/outcome.ts'
import type { Effect } from '../annotations/tool-use.ts'

export interface ToolCallSummary {
  readonly tool: string
  readonly call_id: string | null
  readonly effect: Effect
  readonly outcome: Outcome
  /** It failed or was refused, and not merely because a look-up found nothing. */
  readonly failed: boolean
}

/** The calls that one span stands for: the rows of `llm_calls` and `tool_calls`. Null is unknown. */
export interface CallSummary {
  readonly trace_id: string
  readonly span_id: string
  /** How many spans and log records its trace had by then. The summary that saw the most wins. */
  readonly records: number
  /** `none`: another span stands for the same call. */
  readonly kind: 'model' | 'tool' | 'none'
  readonly service: string
  readonly agent: string | null
  readonly start_time: string
  readonly duration_ms: number
  readonly failed: boolean
  readonly provider: string | null
  readonly model: string | null
  /** Digests of the system prompt, and of the definitions of the tools on offer. */
  readonly prompt: string | null
  readonly toolset: string | null
  readonly input_tokens: number | null
  readonly output_tokens: number | null
  readonly cache_read_tokens: number | null
  readonly cache_write_tokens: number | null
  readonly reasoning_tokens: number | null
  readonly cost_usd: number | null
  readonly finish_reason: string | null
  /** A tool span's call, or those that a model asked for and that have no span of their own. */
  readonly tools: readonly ToolCallSummary[]
}
