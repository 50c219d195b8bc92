import { textOf } from '../dialects/message-text.ts'
import type { Message, ModelOperation, Operation } from '../dialects/operation.ts'
import { type Caches, perText } from '../support/caches.ts'
import { digest } from '../support/hash.ts'

const DIGEST_LENGTH = 12
const DATE_OR_TIME = /\b\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?/g

/** The system prompt that a model call opens with. System messages further on are reminders, and no part of it. */
export function openingPromptOf({ instructions, input = [] }: ModelOperation): string | undefined {
  if (instructions) return instructions
  const end = input.findIndex(({ role }) => role !== 'system')
  return textOf(end < 0 ? input : input.slice(0, end)) || undefined
}

/** Many prompts tell the model today's date, which makes no new prompt. */
export function withoutDates(prompt: string): string {
  return prompt.replace(DATE_OR_TIME, '[date]')
}

/** A short name for a prompt, or for a list of tools. It is stored, so it never changes. */
export const shortDigestOf: (text: string, caches: Caches) => string = perText(
  (text) => digest(withoutDates(text)).slice(0, DIGEST_LENGTH),
  0,
)

/** The system prompt that a span brings, whether apart from its input or as new messages in it. */
export function systemPromptOf(operation: Operation, newInput: readonly Message[]): string | undefined {
  if (operation.kind !== 'model' && operation.kind !== 'agent') return undefined
  return operation.instructions || textOf(newInput.filter(({ role }) => role === 'system'))
}
