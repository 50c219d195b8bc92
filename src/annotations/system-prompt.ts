import { textOf } from '../dialects/message-text.ts'
import type { Message, Operation } from '../dialects/operation.ts'

/** The system prompt that a span brings, whether apart from its input or as new messages in it. */
export function systemPromptOf(operation: Operation, newInput: readonly Message[]): string | undefined {
  if (operation.kind !== 'model' && operation.kind !== 'agent') return undefined
  return operation.instructions || textOf(newInput.filter(({ role }) => role === 'system'))
}
