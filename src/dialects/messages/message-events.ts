// Up to version 1.36 of the conventions, each message was an event of its own.
import { asArray, asNumber, asObject, type JsonObject, unwrapJson } from '../../support/json/values.ts'
import type { Role } from '../operation.ts'
import type { SpanEventView } from '../span-view.ts'
import { roleNamed } from './message.ts'

interface MessageEvent {
  readonly timeNs: bigint
  readonly role: Role
  readonly fields: JsonObject
}

const MESSAGE_EVENT = /^gen_ai\.(system|user|assistant|tool)\.message$/

/** The input as a list of messages, or undefined where there are no such events. */
export function inputOfEvents(events: readonly SpanEventView[]): JsonObject[] | undefined {
  const found: MessageEvent[] = []
  for (const { name, timeNs, fields } of events) {
    const role = roleNamed(MESSAGE_EVENT.exec(name)?.[1])
    if (role !== undefined) found.push({ timeNs, role, fields })
  }
  if (found.length === 0) return undefined
  const isFromLogs = events.some((event) => event.isLog && MESSAGE_EVENT.test(event.name))
  return (isFromLogs ? inOrderSent(found) : found).map(({ role, fields }) => ({
    role: fields.role ?? role,
    content: fields.content ?? fields.parts,
    tool_calls: fields.tool_calls,
    tool_call_id: role === 'tool' ? (fields.tool_call_id ?? fields.id) : undefined,
  }))
}

/** The first choice as a message. */
export function outputOfEvents(events: readonly SpanEventView[]): JsonObject | undefined {
  const choices = events.filter((event) => event.name === 'gen_ai.choice').map((event) => event.fields)
  const choice = choices.find((fields) => !fields.index) ?? choices[0]
  if (choice === undefined) return undefined
  const message = typeof choice.message === 'string' ? { content: choice.message } : asObject(choice.message)
  return { content: choice.content, tool_calls: choice.tool_calls, finish_reason: choice.finish_reason, ...message }
}

/**
 * Log records carry no order but their time, and a coarse clock gives a whole history the same one. Where times tie,
 * and the sender gives no index as Semantic Kernel does, the system prompt and the user go first, and a tool's result
 * follows the call that it answers.
 */
function inOrderSent(events: readonly MessageEvent[]): MessageEvent[] {
  const position = (event: MessageEvent) => asNumber(event.fields.CHAT_MESSAGE_INDEX) ?? 0
  const rank = ({ role }: MessageEvent) => ['system', 'user', 'assistant', 'tool'].indexOf(role)
  const sorted = events.toSorted(
    (a, b) => Number(a.timeNs - b.timeNs) || position(a) - position(b) || rank(a) - rank(b),
  )
  const hasTies = sorted.some((event, index) => event.timeNs === sorted[index - 1]?.timeNs)
  return hasTies ? withResultsAfterCalls(sorted) : sorted
}

function withResultsAfterCalls(events: readonly MessageEvent[]): MessageEvent[] {
  const resultOf = new Map<unknown, MessageEvent>()
  for (const event of events)
    if (event.role === 'tool') resultOf.set(event.fields.tool_call_id ?? event.fields.id, event)
  const ordered = new Set<MessageEvent>()
  for (const event of events) {
    ordered.add(event)
    for (const call of asArray(unwrapJson(event.fields.tool_calls))) {
      const result = resultOf.get(asObject(call).id)
      if (result !== undefined) ordered.add(result)
    }
  }
  return [...ordered]
}
