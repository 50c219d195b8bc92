import type { Message, ModelOperation, Usage } from '../../dialects/operation.ts'
import type { TokenCounter } from '../../models/tokens.ts'

/** The most that one call can hold. */
export interface Limit {
  readonly tokens: number
  /** Otherwise input and output share it. */
  readonly isOfInput: boolean
}

/** Usage that adds up several calls says nothing of the size of any one. */
export function ownUsageOf(call: ModelOperation): Usage | undefined {
  return call.isUsageSummed ? undefined : call.usage
}

/** What counts against the limit: as reported, or else counted. */
export function sizeOfCall(call: ModelOperation, limit: Limit, tokens: TokenCounter): number {
  const usage = ownUsageOf(call)
  const input = usage?.inputTokens ?? tokens.inInput(call) ?? 0
  return limit.isOfInput ? input : input + (usage?.outputTokens ?? tokens.inOutput(call) ?? 0)
}

export function systemMessagesOf(call: ModelOperation): Message[] {
  return call.input?.filter((message) => message.role === 'system') ?? []
}

export function countSystemPrompt(call: ModelOperation, tokens: TokenCounter): number {
  return tokens.inMessages(systemMessagesOf(call), call.model) + tokens.inText(call.instructions, call.model)
}

/** Where the input's tokens went, by counting. Null where the input was not captured. */
export function breakdownOf(call: ModelOperation, tokens: TokenCounter): Record<string, number> | null {
  const total = tokens.inInput(call)
  if (call.input === undefined || total === undefined) return null
  const systemPrompt = countSystemPrompt(call, tokens)
  const toolDefinitions = tokens.inText(call.toolDefinitions, call.model)
  const toolResults = tokens.inToolResults(call.input, call.model)
  return {
    system_prompt: systemPrompt,
    tool_definitions: toolDefinitions,
    messages: total - systemPrompt - toolDefinitions - toolResults,
    tool_results: toolResults,
    // Images, and whatever the instrumentation left out or cut short.
    not_captured: Math.max(0, (ownUsageOf(call)?.inputTokens ?? total) - total),
  }
}
