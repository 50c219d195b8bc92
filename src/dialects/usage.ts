import { asCount, asObject, type JsonObject } from '../support/json/values.ts'
import type { Usage } from './operation.ts'

/** Adds the cache counts to an input count that leaves them out. */
export function withCacheAdded(usage: Usage | undefined): Usage | undefined {
  if (usage?.inputTokens === undefined) return usage
  return { ...usage, inputTokens: usage.inputTokens + cachedTokens(usage) }
}

/** Adds reasoning to an output count that leaves it out. */
export function withReasoningAdded(usage: Usage | undefined): Usage | undefined {
  if (usage?.outputTokens === undefined) return usage
  return { ...usage, outputTokens: usage.outputTokens + (usage.reasoningTokens ?? 0) }
}

/**
 * Makes the counts inclusive where the numbers prove that they are not: a part is larger than its whole, or the
 * sender's total only adds up with the part counted apart. Undefined where nothing was counted.
 */
export function inclusiveUsage(counts: Usage | undefined, totalTokens?: number): Usage | undefined {
  // Senders write zeros where they were told nothing, as when a stream ends without its usage.
  if (counts === undefined || Object.values(counts).every((count) => !count)) return undefined
  const { inputTokens = 0, outputTokens = 0, reasoningTokens = 0 } = counts
  const cached = cachedTokens(counts)
  const uncounted = (totalTokens ?? 0) - inputTokens - outputTokens
  const areBothApart = uncounted === cached + reasoningTokens
  const isCacheApart = cached > inputTokens || uncounted === cached || areBothApart
  const isReasoningApart =
    reasoningTokens > outputTokens || areBothApart || (uncounted === reasoningTokens && !isCacheApart)
  const usage = isCacheApart ? withCacheAdded(counts) : counts
  return isReasoningApart ? withReasoningAdded(usage) : usage
}

function cachedTokens(usage: Usage): number {
  return (usage.cacheReadTokens ?? 0) + (usage.cacheWriteTokens ?? 0)
}

/** The makers whose output count leaves thinking out. Elsewhere a larger total is more likely uncounted cache. */
const THINKS_APART = /gemini|grok/i

/** Adds thinking that shows only in the total, and is billed as output. */
export function withThinkingInTotal(usage: Usage | undefined, totalTokens = 0, model = ''): Usage | undefined {
  if (usage?.inputTokens === undefined || usage.outputTokens === undefined || usage.reasoningTokens) return usage
  const reasoningTokens = totalTokens - usage.inputTokens - usage.outputTokens
  return reasoningTokens > 0 && THINKS_APART.test(model) ? withReasoningAdded({ ...usage, reasoningTokens }) : usage
}

/** A usage object as OpenAI, Anthropic, Gemini, Bedrock or LangChain spell it. */
export function readUsageObject(value: unknown): Usage | undefined {
  const fields = inSnakeCase(asObject(value))
  const input = asObject(fields.prompt_tokens_details ?? fields.input_tokens_details ?? fields.input_token_details)
  const output = asObject(
    fields.completion_tokens_details ?? fields.output_tokens_details ?? fields.output_token_details,
  )
  const counts = {
    inputTokens: asCount(fields.input_tokens ?? fields.prompt_tokens ?? fields.prompt_token_count),
    outputTokens: asCount(fields.output_tokens ?? fields.completion_tokens ?? fields.candidates_token_count),
    cacheReadTokens: asCount(
      input.cached_tokens ??
        input.cache_read ??
        fields.cache_read_input_tokens ??
        fields.cached_content_token_count ??
        fields.cache_read_tokens,
    ),
    cacheWriteTokens: asCount(
      input.cache_write_tokens ??
        input.cache_creation ??
        fields.cache_creation_input_tokens ??
        fields.cache_write_input_tokens ??
        fields.cache_write_tokens,
    ),
    hourCacheWriteTokens:
      asCount(asObject(fields.cache_creation).ephemeral_1h_input_tokens ?? input.ephemeral_1h_input_tokens) ||
      undefined,
    webSearches: asCount(asObject(fields.server_tool_use).web_search_requests) || undefined,
    reasoningTokens: asCount(
      output.reasoning_tokens ?? output.reasoning ?? fields.thoughts_token_count ?? fields.reasoning_tokens,
    ),
  }
  if (fields.thoughts_token_count !== undefined) return withReasoningAdded(counts)
  const isFromAnthropic = fields.cache_read_input_tokens !== undefined && fields.total_tokens === undefined
  return isFromAnthropic ? withCacheAdded(counts) : inclusiveUsage(counts, asCount(fields.total_tokens))
}

function inSnakeCase(fields: JsonObject): JsonObject {
  const renamed = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`)
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [renamed(key), value]))
}
