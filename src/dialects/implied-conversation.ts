import { digest } from '../support/hash.ts'
import type { Reading } from './dialect.ts'

/** Providers make long random ids. Short ones, such as `call_0`, come round again in other runs. */
const SHORTEST_UNIQUE_ID = 16
const PREFIX = 'history-'

export function isImplied(conversationId: string | undefined): boolean {
  return conversationId?.startsWith(PREFIX) ?? false
}

/**
 * Where only the model's client is instrumented, each call is a trace of its own. The calls of one run still show
 * that they belong together: all their histories hold the id of its first tool call.
 */
export function impliedConversation({ input = [], output = [] }: Reading): string | undefined {
  for (const messages of [input, output])
    for (const { parts } of messages)
      for (const part of parts) {
        if (part.type !== 'tool_call') continue
        return (part.id?.length ?? 0) >= SHORTEST_UNIQUE_ID
          ? `${PREFIX}${digest(`${part.name} ${part.id}`)}`
          : undefined
      }
  return undefined
}
