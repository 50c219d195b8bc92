import { callsTools, partsOf, textOf } from '../dialects/message-text.ts'
import type { Message, Operation, Role } from '../dialects/operation.ts'
import { isObservation, resultTurnsOf } from '../history/result-turns.ts'
import type { Step } from '../history/step.ts'
import { flatMap, mapDefined } from '../support/arrays.ts'
import { toMs } from '../support/time.ts'
import { shareIn, termsOf } from '../text/terms.ts'
import { withoutHarnessText, withoutVouchedText } from './harness.ts'
import type { AnnotationSettings } from './settings.ts'

/** `harness`: the program around the model, with its templates, reminders, summaries and hooks. */
export type Author = 'person' | 'harness' | 'tool' | 'agent' | 'unknown'

/** A text that reached a model from outside. */
export interface Input {
  readonly author: Author
  /**
   * What tells the author. Anyone who writes a message can forge its `markup`. `position`: it came while the agent
   * was at work on its calls, or in place of its history.
   */
  readonly basis: 'role' | 'markup' | 'position' | 'settings'
  /** The role that the model saw it in, which is only a hint. */
  readonly role: Role
  readonly message: Message
  readonly text: string
  /** Without what the harness added to it. */
  readonly ownText: string
  /** Of a tool's result, where the message names them. */
  readonly tool?: string
  readonly callId?: string
}

export interface Circumstances {
  /** The agent's step before this model call, where its history is known. */
  readonly previous: Step | undefined
  /** Whether that step made calls that the model now goes on from. */
  readonly wasAtWork: boolean
  /** Whether its task comes from another agent. */
  readonly isDelegated: boolean | undefined
  readonly settings: AnnotationSettings
}

/** Nobody reads a result and types a reply in less. */
const TYPING_MS = 5000
const SUMMARISED_LENGTH = 2000
const MIN_SUMMARY_SHARE = 0.2
const QUOTED_LENGTH = 80
const MIN_QUOTED_LENGTH = 12

/** The texts in some of an operation's input messages, each with its author. */
export function inputsOf(operation: Operation, messages: readonly Message[], circumstances: Circumstances): Input[] {
  const { previous, settings } = circumstances
  const inputs: Input[] = []
  const results = previous ? undefined : resultTurnsAmong(messages)
  let followsCalls = circumstances.wasAtWork
  for (const message of messages) {
    const { role, parts } = message
    if (role === 'assistant' && !previous) followsCalls = callsTools([message])
    for (const part of parts) {
      const isResult = part.type === 'tool_result'
      const text = isResult ? part.result : part.type === 'text' ? part.text : undefined
      if (text === undefined) continue
      const ownText = withoutHarnessText(text, settings)
      let [author, basis]: Attribution = ['tool', 'role']
      if (role === 'system') author = 'harness'
      else if (part.type === 'text' && part.isCompaction) [author, basis] = ['harness', 'position']
      else if (role === 'assistant' && !isResult) author = 'agent'
      else if (role === 'user' && !isResult && !results?.has(message)) {
        if (ownText === '' && text !== '' && withoutVouchedText(text, settings) !== text)
          [author, basis] = ['harness', 'settings']
        else [author, basis] = attribute(text, ownText, followsCalls, operation, circumstances)
      }
      inputs.push({
        author,
        basis,
        role,
        message,
        text,
        ownText,
        tool: isResult ? part.name : undefined,
        callId: isResult ? part.id : undefined,
      })
    }
  }
  return inputs
}

type Attribution = [Author, Input['basis']]

/** Who wrote a text in the user's role that brings no result. */
function attribute(
  text: string,
  ownText: string,
  followsCalls: boolean,
  operation: Operation,
  { previous, isDelegated }: Circumstances,
): Attribution {
  const isNote = ownText === '' && text !== ''
  const quote = previous?.text?.trim().slice(0, QUOTED_LENGTH) ?? ''
  const replacesHistory =
    previous !== undefined && startsHistory(operation) && previous.model !== undefined && !startsHistory(previous.model)
  const isSummary =
    replacesHistory &&
    previous.first.traceId === operation.traceId &&
    (followsCalls ? tellsOfCalls(text, previous) : quote.length >= MIN_QUOTED_LENGTH && text.includes(quote))
  if (isSummary || (followsCalls && cameAtOnce(operation, previous))) return ['harness', 'position']
  if (isNote) return ['harness', 'markup']
  if (followsCalls) return ['unknown', 'position']
  return isDelegated ? ['agent', 'position'] : ['person', 'role']
}

/** A summary tells what the agent did and found. The next item of a batch shares only its template with the last. */
function tellsOfCalls(text: string, previous: Step): boolean {
  const sent = previous.model?.input ?? []
  const asked = new Set(termsOf(textOf(sent.filter(({ role }) => role === 'system' || role === 'user')) ?? ''))
  const done = [
    ...partsOf(sent, 'tool_call').map((call) => `${call.name} ${call.arguments}`),
    ...partsOf(sent, 'tool_result').map(({ result }) => result),
    ...previous.calls.map((call) => `${call.name} ${call.arguments} ${call.result}`),
    textOf(sent.filter(({ role }) => role === 'assistant')) ?? '',
  ]
  const own = new Set(flatMap(done, (part) => termsOf(part?.slice(0, SUMMARISED_LENGTH) ?? '')))
  const told = termsOf(text).filter((term) => !asked.has(term))
  return shareIn(told, own) >= MIN_SUMMARY_SHARE
}

/** Whether the model was sent none of its own earlier messages. */
export function startsHistory(operation: Operation): boolean {
  return operation.kind === 'model' && !operation.input?.some(({ role }) => role === 'assistant')
}

/** Whether the model went on from its calls with no time for a person to step in. */
function cameAtOnce(operation: Operation, previous: Step | undefined): boolean {
  if (!previous || previous.first.traceId !== operation.traceId || startsHistory(operation)) return false
  const toolEnds = mapDefined(previous.calls, ({ source }) => (source?.kind === 'tool' ? source.endNs : undefined))
  const ends = toolEnds.length > 0 ? toolEnds : [previous.first.endNs]
  return ends.some((endNs) => toMs(operation.startNs - endNs) < TYPING_MS)
}

/** Without the agent's history, the calls that the messages themselves hold tell which turns bring results. */
function resultTurnsAmong(messages: readonly Message[]): Set<Message> {
  const turns = new Set<Message>()
  for (let start = 0, end = 1; start < messages.length; start = end++) {
    while (end < messages.length && messages[end]?.role !== 'assistant') end++
    const calls = messages[start]?.role === 'assistant' ? partsOf(messages.slice(start, start + 1), 'tool_call') : []
    const following = messages.slice(start + 1, end)
    for (const { message } of resultTurnsOf({ calls, messages: following, keepsHistory: true, expectsResults: true }))
      turns.add(message)
    for (const message of following)
      if (message.role === 'user' && isObservation(textOf([message]) ?? '')) turns.add(message)
  }
  return turns
}
