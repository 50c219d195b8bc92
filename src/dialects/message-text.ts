import type { Message, Part, TextPart } from './operation.ts'

export function partsOf<T extends Part['type']>(
  messages: readonly Message[] | undefined,
  type: T,
): (Part & { type: T })[] {
  const found: Part[] = []
  for (const message of messages ?? []) for (const part of message.parts) if (part.type === type) found.push(part)
  return found as (Part & { type: T })[]
}

/** The messages' text (or reasoning), or undefined where they have none. */
export function textOf(messages: readonly Message[] | undefined, type: TextPart['type'] = 'text'): string | undefined {
  const texts = partsOf(messages, type).map((part) => part.text)
  return texts.length > 0 ? texts.join('\n') : undefined
}
