import { textOf } from '../dialects/message-text.ts'
import type { Message, ModelOperation } from '../dialects/operation.ts'
import { mapDefined } from '../support/arrays.ts'
import { withoutHarnessNotes } from '../text/harness-notes.ts'
import { elementAt, elementsOf } from '../text/markup.ts'
import { nameWords, tokensOf } from '../text/words.ts'
import type { ToolCall } from './step.ts'
import { OBSERVATION } from './written-call.ts'

/** A message that is not marked as a tool's, yet brings the model its results. */
export interface ResultTurn {
  readonly message: Message
  /** Without the label or tag that the framework put around it. */
  readonly result: string
  /** Of a prompt that holds the whole scratchpad: all that the model had neither seen nor written before. */
  readonly added?: string
}

export interface Exchange {
  /** With their results, where spans gave those. */
  readonly calls: readonly Pick<ToolCall, 'id' | 'name' | 'result' | 'error'>[]
  /** What the model was sent next. */
  readonly messages: readonly Message[]
  /** Whether those came after the model's own earlier messages, and not in place of them. */
  readonly keepsHistory: boolean
  /** The last thing that the model was sent before. A framework may add each result to one growing prompt. */
  readonly lastPrompt?: string
  readonly lastOutput?: string
  /** Whether the results must be among these messages, even if nothing marks them. */
  readonly expectsResults: boolean
}

/** A shorter result ("ok") turns up in any text. */
const MIN_TELLING_LENGTH = 12
const COMPARED_LENGTH = 60
const SEARCHED_LENGTH = 200_000
const LABEL = /^(?:\[[^\n\]]{1,120}\](?: ?\w{1,20}:)?|[^\n{[]{1,120}?[:：])\s*/
const NAMES_A_RESULT = /^\W{0,3}(?:(?:tool|function|call)\b|(?:\w+ )?(?:result|output|response|observation))/i
const NEXT_THOUGHT = /\n *Thought(?: \d{1,5})?: *$/i

/** Many frameworks show a tool's result to the model in the user's role. Gives those turns, in order. */
export function resultTurnsOf(exchange: Exchange): ResultTurn[] {
  const { calls, messages, keepsHistory, lastPrompt, expectsResults } = exchange
  if (calls.length === 0 || messages.some(({ parts }) => parts.some(({ type }) => type === 'tool_result'))) return []
  const turns: (ResultTurn & { isSure: boolean })[] = []
  for (const message of messages) {
    const text = message.role === 'user' || message.role === 'tool' ? textOf([message]) : undefined
    if (text === undefined || (text !== '' && withoutHarnessNotes(text) === '')) continue
    const inserted = keepsHistory || !lastPrompt ? undefined : insertedInto(lastPrompt, text)
    const isSure =
      message.role === 'tool' || inserted !== undefined || isMarkedAsResult(text, calls) || quotesResult(text, calls)
    if (!isSure && !expectsResults) continue
    const result = unwrapped(inserted ?? text, calls, !keepsHistory && inserted === undefined)
    turns.push({ message, result, added: keepsHistory ? undefined : newLinesOf(inserted ?? text, exchange), isSure })
  }
  // The results must be somewhere, so where nothing tells which turns they are, they are the first.
  const sure = turns.filter(({ isSure }) => isSure)
  return sure.length > 0 ? sure : turns.slice(0, calls.length)
}

export function exchangeBetween(
  before: ModelOperation | undefined,
  next: ModelOperation,
): Pick<Exchange, 'keepsHistory' | 'lastPrompt' | 'lastOutput'> {
  const keepsHistory = next.input?.some(({ role }) => role === 'assistant') ?? false
  if (keepsHistory) return { keepsHistory }
  return { keepsHistory, lastPrompt: textOf(before?.input?.slice(-1)), lastOutput: textOf(before?.output) }
}

export function isObservation(text: string): boolean {
  return OBSERVATION.exec(text.slice(0, COMPARED_LENGTH))?.index === 0
}

function isMarkedAsResult(text: string, calls: Exchange['calls']): boolean {
  const label = labelOf(text)
  const isLabelled =
    namesCall(label, calls) && (NAMES_A_RESULT.test(label) || calls.some(({ id }) => id && label.includes(id)))
  return isLabelled || isObservation(text) || NAMES_A_RESULT.test(nameWords(elementAt(text)?.name ?? '').join(' '))
}

function quotesResult(text: string, calls: Exchange['calls']): boolean {
  const heads = mapDefined(calls, ({ result, error }) => {
    const head = bare((result || error?.message || '').slice(0, 4 * COMPARED_LENGTH)).slice(0, COMPARED_LENGTH)
    return head.length >= MIN_TELLING_LENGTH ? head : undefined
  })
  const searched = heads.length > 0 ? bare(text.slice(0, SEARCHED_LENGTH)) : ''
  return heads.some((head) => searched.includes(head))
}

/** Without what differs between two ways of printing one value. */
function bare(text: string): string {
  return text.replace(/\\[nrt]|[\s"'\\]/g, '')
}

/** What `text` has more than `before`, if it is the same but for one insertion. */
function insertedInto(before: string, text: string): string | undefined {
  let same = 0
  while (same < before.length && before[same] === text[same]) same++
  const addedLength = text.length - before.length
  const isInsertion = addedLength >= MIN_TELLING_LENGTH && text.endsWith(before.slice(same))
  return isInsertion ? text.slice(same, same + addedLength) : undefined
}

function newLinesOf(text: string, { lastPrompt = '', lastOutput = '' }: Exchange): string {
  const known = new Set(`${lastPrompt}\n${lastOutput}`.split('\n').map((line) => line.trim()))
  const lines = text.split('\n').filter((line) => !known.has(line.trim()))
  return lines.join('\n').replace(OBSERVATION, '\n').replace(NEXT_THOUGHT, '').trim()
}

/** A turn that `holdsAll` results so far has the new one last. In any other, a second label is the result's own text. */
function unwrapped(turn: string, calls: Exchange['calls'], holdsAll: boolean): string {
  const text = withoutHarnessNotes(turn) || turn
  const observations = text.split(OBSERVATION).slice(1)
  if (observations.length > 0)
    return observations
      .slice(holdsAll ? -1 : 0)
      .join('\n')
      .trimEnd()
      .replace(NEXT_THOUGHT, '')
      .trim()
  const [element, another] = elementsOf(text) ?? []
  if (element && !another) return element.body.trim()
  const label = labelOf(text)
  return namesCall(label, calls) || NAMES_A_RESULT.test(label) ? text.slice(label.length) : text
}

function labelOf(text: string): string {
  return LABEL.exec(text)?.[0] ?? ''
}

function namesCall(label: string, calls: Exchange['calls']): boolean {
  const words = tokensOf(label)
  return calls.some(({ id, name }) => words.includes(name) || (id !== undefined && words.includes(id)))
}
