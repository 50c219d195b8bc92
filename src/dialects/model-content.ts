import type { ContentOf, Reading } from './dialect.ts'
import { partsOf } from './message-text.ts'
import { createMessage } from './messages/message.ts'
import type { Gap, Message, ModelOperation, Usage } from './operation.ts'

/** The providers' words for why a model stopped, in the conventions' words. */
const FINISH_REASONS = new Map([
  ['end_turn', 'stop'],
  ['stop_sequence', 'stop'],
  ['completed', 'stop'],
  ['max_tokens', 'length'],
  ['max_output_tokens', 'length'],
  ['tool_calls', 'tool_call'],
  ['tool_use', 'tool_call'],
  ['function_call', 'tool_call'],
  ['safety', 'content_filter'],
])

const EMPTY_ANSWER = [createMessage('assistant', [])]

/** A model call's own fields, with what follows from several of them together. */
export function modelContentOf(reading: Reading, gaps: readonly Gap[]): ContentOf<ModelOperation> {
  const { responseId, instructions, toolDefinitions, input, maxOutputTokens, isOutputOnly, usage } = reading
  const reason = reading.finishReason?.toLowerCase().replace('finishreason.', '').replaceAll('-', '_')
  const finishReason = FINISH_REASONS.get(reason ?? '') ?? reason
  const mayBeLost = finishReason === 'tool_call' || reading.error !== undefined || gaps.includes('attributes_dropped')
  // Where the input has text, capture is on, and a blank output is what the model gave.
  const isEmpty = reading.isOutputBlank && !mayBeLost && partsOf(input, 'text').length > 0
  const output = reading.output ?? (isEmpty ? EMPTY_ANSWER : undefined)
  const ranHostedTools =
    usage?.webSearches !== undefined || partsOf(output, 'tool_call').some(({ isHosted }) => isHosted)
  return {
    responseId,
    instructions,
    toolDefinitions,
    input,
    output,
    finishReason,
    maxOutputTokens,
    contextWindow: reading.contextWindow || undefined,
    isUsageSummed: reading.isUsageSummed || ranHostedTools || undefined,
    isCompacted: reading.isCompacted || hasCompaction(input) || hasCompaction(output) || undefined,
    isOutputOnly,
  }
}

function hasCompaction(messages: readonly Message[] = []): boolean {
  return messages.some(({ parts }) => parts.some((part) => part.type === 'text' && part.isCompaction))
}

/** The usage, with the searches that only the output shows. */
export function billedUsageOf({ usage, output, isOutputOnly }: Reading): Usage | undefined {
  if (!usage || isOutputOnly) return undefined
  const searches = partsOf(output, 'tool_call').filter(
    ({ isHosted, name }) => isHosted && name.startsWith('web_search'),
  )
  return searches.length > 0 ? { ...usage, webSearches: usage.webSearches ?? searches.length } : usage
}
