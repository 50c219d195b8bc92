import type { Message, ModelOperation } from '../../dialects/operation.ts'
import { countInputTokens, countMessageTokens, countOutputTokens, countTokens, textsOf } from '../../models/tokens.ts'

/** Input and output together, since they share the window. Reported, or else counted. */
export function tokensOf(call: ModelOperation): number {
  const input = call.usage?.inputTokens ?? countInputTokens(call) ?? 0
  return input + (call.usage?.outputTokens ?? countOutputTokens(call) ?? 0)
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
    not_captured: Math.max(0, (call.usage?.inputTokens ?? total) - total),
  }
}
