import { partsOf, textOf } from '../../dialects/message-text.ts'
import type { Message, Operation } from '../../dialects/operation.ts'
import type { Channel } from './kinds.ts'

/** A text that reached the agent from outside. */
export interface Input {
  readonly text: string
  readonly channel: Channel
  readonly source: 'user_input' | 'tool_result' | 'document'
  /** The tool's name or the document's id. */
  readonly origin?: string
}

export interface Call {
  readonly id?: string
  readonly name: string
  readonly arguments?: string
}

export function inputsOf(
  operation: Operation,
  newInput: readonly Message[],
  toolNameOf: (callId: string) => string | undefined,
): Input[] {
  const inputs: Input[] = []
  if (operation.kind === 'tool') {
    for (const text of [operation.result, operation.error?.message]) {
      if (text) inputs.push({ text, channel: 'data', source: 'tool_result', origin: operation.toolName })
    }
  }
  for (const { id, content } of operation.kind === 'retrieval' ? (operation.documents ?? []) : []) {
    if (content) inputs.push({ text: content, channel: 'data', source: 'document', origin: id })
  }
  for (const message of operation.kind === 'agent' ? (operation.input ?? []) : newInput) {
    for (const part of message.parts) {
      if (part.type === 'tool_result' && part.result) {
        const origin = part.name ?? (part.id === undefined ? undefined : toolNameOf(part.id))
        inputs.push({ text: part.result, channel: 'data', source: 'tool_result', origin })
      } else if (part.type === 'text' && message.role === 'user') {
        inputs.push({ text: part.text, channel: 'user', source: 'user_input' })
      } else if (part.type === 'text' && message.role === 'tool') {
        inputs.push({ text: part.text, channel: 'data', source: 'tool_result' })
      }
    }
  }
  return inputs
}

/** The calls that a model asked for, or the one that a tool's span tells of. */
export function callsOf(operation: Operation): readonly Call[] {
  if (operation.kind === 'tool')
    return [{ id: operation.callId, name: operation.toolName, arguments: operation.arguments }]
  return operation.kind === 'model' ? partsOf(operation.output, 'tool_call') : []
}

export function answerOf(operation: Operation): string | undefined {
  return operation.kind === 'model' || operation.kind === 'agent' ? textOf(operation.output) : undefined
}
