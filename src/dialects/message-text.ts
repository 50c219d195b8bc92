import type { Message, Part, TextPart } from './operation.ts'

const NO_MESSAGES: readonly Message[] = []

export function partsOf<T extends Part['type']>(
  messages: readonly Message[] | undefined,
  type: T,
): (Part & { type: T })[] {
  const found: Part[] = []
  for (const message of messages ?? NO_MESSAGES)
    for (const part of message.parts) if (part.type === type) found.push(part)
  return found as (Part & { type: T })[]
}

/** The messages' text (or reasoning), or undefined where they have none. */
export function textOf(messages: readonly Message[] | undefined, type: TextPart['type'] = 'text'): string | undefined {
  let text: string | undefined
  for (const message of messages ?? NO_MESSAGES)
    for (const part of message.parts)
      if (part.type === type) text = text === undefined ? part.text : `${text}\n${part.text}`
  return text
}

export function callsTools(messages: readonly Message[] = NO_MESSAGES): boolean {
  return messages.some(({ parts }) => parts.some(({ type }) => type === 'tool_call'))
}
