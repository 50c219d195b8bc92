import type { Message, ModelOperation, Usage } from '../../dialects/operation.ts'
import { countInputTokens, countMessageTokens, countOutputTokens, countTokens, textsOf } from '../../models/tokens.ts'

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
export function tokensOf(call: ModelOperation, limit: Limit): number {
  const usage = ownUsageOf(call)
  const input = usage?.inputTokens ?? countInputTokens(call) ?? 0
  return limit.isOfInput ? input : input + (usage?.outputTokens ?? countOutputTokens(call) ?? 0)
}

export function systemMessagesOf(call: ModelOperation): Message[] {
  return call.input?.filter((message) => message.role === 'system') ?? []
}

export function countSystemPrompt(call: ModelOperation): number {
  const inMessages = systemMessagesOf(call).reduce((sum, message) => sum + countMessageTokens(message, call.model), 0)
  return inMessages + countTokens(call.instructions, call.model)
}

const toolResultTokens = new WeakMap<Message, number>()

function countToolResults(message: Message, model?: string): number {
  let tokens = toolResultTokens.get(message)
  if (tokens === undefined) {
    const results = message.parts.filter((part) => message.role === 'tool' || part.type === 'tool_result')
    tokens = results.flatMap(textsOf).reduce((sum, text) => sum + countTokens(text, model), 0)
    toolResultTokens.set(message, tokens)
  }
  return tokens
}

/** Where the input's tokens went, by counting. Null where the input was not captured. */
export function breakdownOf(call: ModelOperation): Record<string, number> | null {
  const total = countInputTokens(call)
  if (call.input === undefined || total === undefined) return null
  const systemPrompt = countSystemPrompt(call)
  const toolDefinitions = countTokens(call.toolDefinitions, call.model)
  const toolResults = call.input.reduce((sum, message) => sum + countToolResults(message, call.model), 0)
  return {
    system_prompt: systemPrompt,
    tool_definitions: toolDefinitions,
    messages: total - systemPrompt - toolDefinitions - toolResults,
    tool_results: toolResults,
    // Images, and whatever the instrumentation left out or cut short.
    not_captured: Math.max(0, (ownUsageOf(call)?.inputTokens ?? total) - total),
  }
}
