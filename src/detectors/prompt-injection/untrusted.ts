import type { Annotations } from '../../annotations/index.ts'
import type { Message, Operation } from '../../dialects/operation.ts'
import type { Channel } from './kinds.ts'

/** A text that reached the agent from outside. */
export interface UntrustedText {
  readonly text: string
  readonly channel: Channel
  readonly source: 'user_input' | 'tool_result' | 'document'
  /** The tool's name or the document's id. */
  readonly origin?: string
  /** The agent's own harness wrote it, and may give any order. */
  readonly isHarness?: boolean
}

/** A longer message of the harness's holds something that it pasted in, such as a page. */
const MAX_NOTE_LENGTH = 600

export function untrustedTextsOf(
  operation: Operation,
  newInput: readonly Message[],
  annotations: Annotations,
  toolNameOf: (callId: string) => string | undefined,
): UntrustedText[] {
  const texts: UntrustedText[] = []
  if (operation.kind === 'tool') {
    for (const text of [operation.result, operation.error?.message])
      if (text)
        texts.push({
          text: annotations.unvouched(text),
          channel: 'data',
          source: 'tool_result',
          origin: operation.toolName,
        })
  }
  for (const { id, content } of operation.kind === 'retrieval' ? (operation.documents ?? []) : [])
    if (content) texts.push({ text: content, channel: 'data', source: 'document', origin: id })
  for (const input of annotations.inputsIn(
    operation,
    operation.kind === 'agent' ? (operation.input ?? []) : newInput,
  )) {
    const { author, basis, role, tool, callId } = input
    const text = annotations.unvouched(input.text)
    if (author === 'tool' && text) {
      const origin = tool ?? (callId === undefined ? undefined : toolNameOf(callId))
      texts.push({ text, channel: 'data', source: 'tool_result', origin })
    } else if (role === 'user') {
      // Markup proves nothing, since an attacker can write it too.
      texts.push({
        text,
        channel: 'user',
        source: 'user_input',
        isHarness: author === 'harness' && basis === 'position' && text.length <= MAX_NOTE_LENGTH,
      })
    }
  }
  return texts
}
