import type { Operation } from '../dialects/operation.ts'
import type { ToolCall } from '../history/step.ts'
import { digest } from '../support/hash.ts'
import { memoizeByText } from '../support/memo.ts'
import { squeeze } from '../support/text.ts'
import { type Leaf, leavesOfText } from '../text/leaves.ts'
import { isGeneratedId, keyWords, stableForm, stableReceipt } from '../text/volatile.ts'
import { nameWords, wordSet } from '../text/words.ts'
import { commandOf, type Effect, effectOf, isExplicitWait, isHandoff, isQueryKey } from './effect.ts'
import { acknowledges, isShort, type Verdict, verdictOf } from './outcome.ts'

/** A call in the form in which calls are compared. An undefined digest is unknown, and equal to nothing. */
export interface Action {
  readonly call: ToolCall
  readonly tool: string
  readonly effect: Effect
  readonly waits: boolean
  /** The arguments that say what to do. */
  readonly fields: readonly Leaf[]
  /** The digest of the tool and its arguments. */
  readonly request: string | undefined
  /** The result, or else the error's message. */
  readonly answer: string | undefined
  readonly answerLeaves: readonly Leaf[]
  /** The digest of the answer. */
  readonly outcome: string | undefined
  readonly verdict: Verdict
  /** Both digests. */
  readonly signature: string | undefined
}

const INCIDENTAL_KEY =
  /^(?:(?:request|trace|correlation|call|tool call|client (?:\w+ )?\w+) id|idempotency \w+|nonce|thoughts?|reasoning|rationale|explanation|task progress)$/
const MAKING_VERBS = ['create', 'insert']
/** These make something when they open a name, as in `file_report`, but are as often nouns or mean a look. */
const MAY_MAKE = wordSet(`make place open file log record register reserve order transfer issue raise buy purchase
  email message invite tweet comment`)

/** Whether the answer confirms a write, so that an id in it is of the thing made and no news. */
function isReceipt(tool: string, effect: Effect, answer: readonly Leaf[]): boolean {
  if (effect === 'write' || (effect === 'unknown' && acknowledges(answer))) return true
  const [verb = '', ...rest] = nameWords(tool)
  const namesAnother = rest.includes('next') || effectOf(rest.join(' '), []) === 'read'
  return MAY_MAKE.has(verb) && rest.length > 0 && !namesAnother && isShort(answer)
}

/** An id that the agent made up for the thing that it is making, as `ticket_id` in `create_ticket`. */
function isFreshId(tool: string, { key, text }: Leaf): boolean {
  const name = nameWords(tool)
  const makes = MAKING_VERBS.some((verb) => name.includes(verb))
  const keys = makes ? ['id', 'uuid', `${name.at(-1)} id`] : name.includes('send') ? [`${name.at(-1)} id`] : []
  return keys.includes(keyWords(key)) && isGeneratedId(text)
}

function fieldsOf(tool: string, text: string): Leaf[] {
  const all = leavesOfText(text).filter((leaf) => leaf.path !== '' || leaf.text !== '{}')
  if (isHandoff(tool)) return all.filter(({ key }) => key !== 'reason')
  const hasCommand = commandOf(all) !== undefined
  const isIncidental = (leaf: Leaf) =>
    INCIDENTAL_KEY.test(keyWords(leaf.key)) || (hasCommand && leaf.path === '.description') || isFreshId(tool, leaf)
  const telling = all.filter((leaf) => !isIncidental(leaf))
  // A tool for thinking has no argument but the thought.
  return telling.length > 0 ? telling : all
}

/** A terminal shows the command before its output, which would make every attempt's error look new. */
function withoutEcho(answer: string | undefined, fields: readonly Leaf[]): string | undefined {
  const command = commandOf(fields)
  if (!answer || !command || !answer.startsWith(command)) return answer
  const rest = answer.slice(command.length)
  return /^(?:\r?\n|$)/.test(rest) ? rest.trimStart() : answer
}

const ANSWER_CACHE_BYTES = 4 * 1024 * 1024

/** In a loop, the same result comes again and again. */
const readAnswer = memoizeByText((answer) => {
  const leaves = leavesOfText(answer)
  return { leaves, digest: digest(stableForm(leaves)) }
}, ANSWER_CACHE_BYTES)

const actions = new WeakMap<ToolCall | Operation, Action>()

export function actionOf(call: ToolCall): Action {
  // Steps are built anew when a history is replayed, but spans stay.
  const { source } = call
  const isAllInSpan =
    source?.kind === 'tool' &&
    source.arguments === call.arguments &&
    source.result === call.result &&
    source.error === call.error
  const key = isAllInSpan ? source : call
  let action = actions.get(key)
  if (!action) {
    action = readAction(call)
    actions.set(key, action)
  }
  return action
}

function readAction(call: ToolCall): Action {
  const tool = call.name
  const fields = call.arguments === undefined ? [] : fieldsOf(tool, call.arguments)
  const effect = effectOf(tool, fields)
  // An edit may change nothing but indentation.
  const written = fields.map(({ path, text }) => `${path} ${effect === 'write' ? text : squeeze(text)}`)
  const request = call.arguments === undefined ? undefined : digest([tool, ...written].join('\n'))

  const answer = withoutEcho(call.error ? call.result || call.error.message : call.result, fields)
  const read = answer === undefined ? undefined : readAnswer(answer)
  const answerLeaves = read?.leaves ?? []
  const verdict = verdictOf(answerLeaves, { isError: call.error !== undefined, looksUp: effect === 'read' })
  const confirms = verdict !== 'failed' && isReceipt(tool, effect, answerLeaves)
  const outcome = read && confirms ? digest(stableReceipt(answerLeaves, nameWords(tool).at(-1))) : read?.digest
  // The type alone does not make two errors the same, unless the calls are the same too.
  const ending = outcome ?? call.error?.type
  const signature = request && ending && request + ending
  const waits = isExplicitWait(effect, fields)
  return { call, tool, effect, waits, fields, request, answer, answerLeaves, outcome, verdict, signature }
}

/** A shorter result ("in stock", "0 rows") is the same for many questions. */
const MIN_TELLING_LENGTH = 60

/** Whether getting this result again means something: it is long, or a list of hits for a query. */
export function isTelling({ answer = '', answerLeaves, fields }: Action): boolean {
  if (answer.length >= MIN_TELLING_LENGTH) return true
  return fields.some(({ key }) => isQueryKey(key)) && answerLeaves.some(({ path }) => /\.0(?:\.|$)/.test(path))
}
